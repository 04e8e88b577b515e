"""Whether the rows of Surv(start, stop, status) are people who entered late, or intervals of their follow-up."""

import re
from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import Array
from statreport.core.follow_up import SAME_TIME
from statreport.data.samples.sample import Sample
from statreport.data.values import is_missing, level_codes
from statreport.study.unit_names import names_a_person

RUNNING_ON = 1 / 3
"""The share of late rows that start where the row above ends, from which that is no accident of coarse times."""
OF_ROWS = re.compile(r"(?i)(record|unique|new).*")
"""An identifier that may well number the rows."""


def first_intervals(times: Array, cases: Array) -> Array:
    """The rows that begin someone's follow-up: all, unless every later interval carries on from another's end."""
    everyone = np.ones(len(cases), bool)
    if len(times) == 1:
        return everyone
    first = times[0] == times[0].min()
    places = np.unique(times, return_inverse=True)[1].reshape(2, -1)
    starting, ending = (
        np.bincount(ends, counts, places.max() + 1)
        for ends, counts in zip(places, (cases * ~first, cases), strict=True)
    )
    return first if (starting <= ending).all() else everyone


def split_follow_up(times: Array | None, sample: Sample) -> tuple[bool, Array | None]:
    """Whether some people have several intervals; and if a column says whose they are, its codes from 0.

    A column whose values repeat is of people only if no two rows that share one overlap in time, as a family's would.
    """
    if times is None or len(times) == 1:
        return False, None
    unique = False
    for codes in (*sample.cluster_ways, *_identifiers(sample)):
        if codes.max() + 1 == len(codes):
            unique = True
        elif _are_consecutive(times, codes):
            return True, codes
    if unique:
        return False, None
    late = int((times[0] > times[0].min()).sum())
    # Rows still run on down the file where some are missing, or people also enter late.
    runs_on = (times[0, 1:] == times[1, :-1]).sum() > RUNNING_ON * late
    return bool(runs_on or not first_intervals(times, sample.cases).all()), None


def events_recur(times: Array | None, events: Array, sample: Sample) -> bool:
    """Whether anyone is followed on after an event. With no column of people, whether rows often run on from one."""
    in_intervals, person = split_follow_up(times, sample)
    if times is None or not in_intervals:
        return False
    if person is None:
        return bool((events[:-1] & (times[0, 1:] == times[1, :-1])).sum() > RUNNING_ON * events.sum())
    order = np.lexsort((times[0], person))
    return bool((events[order][:-1] & (np.diff(person[order]) == 0)).any())


def selects_a_row_each(sample: Sample) -> bool:
    """Whether the option select kept one of each person's rows, and so left nobody out."""
    rows, selected = len(sample.table.row_numbers), sample.history.selected
    if selected >= rows:
        return False
    places = np.searchsorted(sample.table.row_numbers, np.unique(sample.row_numbers))
    return any(
        codes.max() + 1 == selected and len(np.unique(codes[places])) == len(places)
        for codes in _identifiers_in_file(sample, np.arange(rows))
    )


def _are_consecutive(times: Array, codes: Array) -> bool:
    order = np.lexsort((times[0], codes))
    starts, stops = times[:, order]
    overlaps = starts[1:] < stops[:-1] - SAME_TIME * np.abs(stops[:-1])
    return not (overlaps & (np.diff(codes[order]) == 0)).any()


def _is_of_people(name: str) -> bool:
    return names_a_person(name) and not OF_ROWS.fullmatch(name)


def _identifiers(sample: Sample) -> Iterator[Array]:
    """The complete columns that are named for people, whether or not the study uses them."""
    for name in filter(_is_of_people, sample.columns):
        if not is_missing(values := sample.values(name)).any():
            yield level_codes(values)
    yield from _identifiers_in_file(sample, np.searchsorted(sample.table.row_numbers, sample.row_numbers))


def _identifiers_in_file(sample: Sample, places: Array) -> Iterator[Array]:
    for name, cells in sample.table.glimpse().items():
        parts = [part for part in (cells.numbers, cells.codes) if part is not None]
        if not _is_of_people(name) or places.max() >= len(parts[0]):  # only the first rows of a long file are seen
            continue
        numbers = np.full(len(places), np.nan) if cells.numbers is None else cells.numbers[places]
        texts = np.full(len(places), -1) if cells.codes is None else cells.codes[places]
        if (np.isfinite(numbers) | (texts >= 0)).all():
            keys = np.column_stack([texts, np.where(texts >= 0, 0, numbers)])
            yield np.unique(keys, axis=0, return_inverse=True)[1].ravel()
