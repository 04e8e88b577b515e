"""Those at one level of a variable, as words: "among smokers", or "in the placebo group"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from statreport.report.words.variable_words import VariableWords
from statreport.results.record import Value
from statreport.text import (
    arm_labels,
    bare_levels,
    english,
    kept_labels,
    label_grammar,
    level_frames,
    level_labels,
)

AGED = {"<": "under ", ">": "over "}


@dataclass(frozen=True)
class GroupPlaces(VariableWords):
    def natural_members(self, name: str, value: Value, again: bool = False) -> str | None:
        """Those at a level, where English has a natural way to say so."""
        place = self._natural_place(name, value, again)
        if not place:
            return None
        return f"those {place}" if re.match("(where|during|before|after) |at [a-z]", place) else place.partition(" ")[2]

    def _natural_place(self, name: str, value: Value, again: bool) -> str | None:
        """`natural_members` after "among" or "in"."""
        place = self._place_of_level(name, value, again)
        if not place or name not in self.conditions:
            return place
        noun = self.condition_noun
        if noun != "condition" and name != self.arms:
            return place
        if (self.arms or " whose " in place) and place.startswith("among ") and not self.level_phrase(name, value):
            answer, level = self.answer(name, value), self.level_words(name, value)
            if answer is None:
                return f"in the {level_frames.group(level).removesuffix(' group')} {noun}"
            if level in ("0", "1"):  # nothing says that 1 is yes
                return f"in {noun} {level}"
            return f"in the {noun} {'with' if answer else 'without'} {self.words(name)}"
        if self.arms and self.answer(name, value) is not None and not self.level_phrase(name, value):
            return re.sub(r"^in the (.+) group$", rf"in the {noun} with \1", place)
        return re.sub(rf"( {noun})? group\b", f" {noun}", place)

    def _place_of_level(self, name: str, value: Value, again: bool) -> str | None:
        if phrase := self.level_phrase(name, value):
            return f"{'in' if phrase.startswith('the ') else 'among'} {phrase}"
        if name in self.within:
            return self._place_of_rows(name, value, again)
        level, levels = self.level_words(name, value), self.all_level_words(name)
        if (answer := self.answer(name, value)) is not None:
            place = self._place_of_answer(name, level, answer, again)
            return place and self.with_its_name(place, self.bare(name))
        if name in self.labels and levels and (first := self._place_of_kind(name, value, again=False)):
            words = self.words(name)
            if name == self.arms:
                arm = kept_labels.of_arm(words, level, levels, self.those, again)
                return arm or self._place_of_kind(name, value, again)
            is_shared = self._shares_levels(name)
            is_dropped = is_shared and first == bare_levels.in_group(level) and not words.endswith(" group")
            if is_dropped or kept_labels.loses_meaning(first, words, levels, self.those):
                said = self.value_words(name, value)
                return kept_labels.with_label(words, said, levels, self.those, again, in_full=is_shared)
        return self._place_of_kind(name, value, again)

    def _shares_levels(self, name: str) -> bool:
        """Whether another variable has two of its levels, so that a level alone would not say which is meant."""
        own = self._lowered_levels(name) - {"other", "unknown", "none"}
        others = (other for other in self.levels if other in self.labels and self.bare(other) != self.bare(name))
        return any(len(own & self._lowered_levels(other)) > 1 for other in others)

    def _place_of_kind(self, name: str, value: Value, again: bool) -> str | None:
        """The briefest phrase for a level that is not an answer, which may leave out the label."""
        level, levels, label = self.level_words(name, value), self.all_level_words(name), self.bare(name)
        if label.lower() in ("sex", "gender") and {one.lower() for one in levels} == {"f", "m"}:
            level = "female" if level.lower() == "f" else "male"
        if label.lower() in ("sex", "gender") and level.lower() in ("female", "male"):
            return f"among {level_frames.of_sex(level.lower(), self.those)}"
        if isinstance(value, str) and not self.unit(name):
            noun, lettered = english.in_sentence(label), levels if name in self.labels else []
            if coded := level_frames.of_code(noun, level, lettered, is_given=name == self.arms):
                return coded
        if people := level_frames.people(level, levels, english.in_sentence(label)):
            return f"among {people}"
        if name == self.arms and all(level_frames.is_a_number_of_things(one) for one in levels):
            return f"among {'those' if again else self.those} with {level}"
        if name == self.arms and level[:1].isalpha():
            arm = self.arm(name, value)
            if re.fullmatch(r"no \S+ .+", arm):
                return f"in the group with {arm}"
            if len(arm) == 1 and name not in self.conditions and arm_labels.in_plural(self.words(name), levels):
                return f"with {self.words(name).removeprefix('the ')} {level}"
            return f"in group {level}" if len(arm) == 1 else f"in the {level_frames.group(arm)}"
        if name == self.arms and level[:1].isdigit() and (self.unit(name) or re.search(r"[^\W\d]|%", level)):
            amount = self.value_words(name, value)
            return f"in the {level_frames.group(amount) if amount.count(' ') > 1 else f'{amount} group'}"
        if place := level_labels.place(label, self._spelt(name, value)):
            return f"in {place}"
        if label.lower() in ("year", "calendar year") and re.fullmatch(r"(1[89]|20)\d\d", level):
            return f"in {level}"
        age = re.fullmatch(r"age(?: group| band)?( at .+)?", label, re.IGNORECASE)
        if isinstance(value, str) and age and re.search(r"\d\d|\d\D", level):
            band = re.sub(r"^([<>]) ?(?=\d)", lambda sign: AGED[sign[1]], self.value_words(name, value))
            band = re.sub(r"^(?:≥|>=) ?(.+)", r"\1 or over", band)
            band = re.sub(r"(?<=\d)-(?=\d)", "–", re.sub(r"^(?:≤|<=) ?(.+)", r"\1 or younger", band))
            return f"among those aged {band}{'' if again else age[1] or ''}"
        if not levels:
            return None
        words = self.words(name)
        is_band = isinstance(value, str) and name in self.labels and level_frames.are_bands(levels)
        banded = level_frames.of_band(words, self.value_words(name, value), self.those, again) if is_band else None
        return banded or level_frames.of_level(words, level, levels, self.those, again)

    def _place_of_rows(self, name: str, value: Value, again: bool) -> str | None:
        """One unit has rows at several levels, so the levels are kinds of row and not groups of units."""
        rows, words, answer = self.within[name], self.words(name), self.answer(name, value)
        is_had = self.is_condition(name) or words.startswith(("a ", "an "))
        if answer is not None and is_had and len(self.levels.get(name, [])) <= 2:
            if again:
                return f"in those with {self.pronoun(name, 'them')}" if answer else "in those without"
            return f"in {rows} {'with' if answer else 'without'} {words}"
        place = replace(self, within={})._natural_place(name, value, again) or ""
        if found := re.match(rf"among ({re.escape(self.those)}|those) (?=(with|without|in which)\b)", place):
            return f"in {'those' if again else rows} {place[found.end() :]}"
        if place.startswith(("in ", "at ", "on ", "during ", "before ", "after ")) and not place.endswith(" group"):
            return place
        if place.startswith((f"among {self.those} who", f"among {self.those} that ", "among those ")):
            return f"in {rows} of {place.removeprefix('among ')}" + " at the time" * (not again)
        if place.startswith("among ") and not place.endswith(" group"):
            return f"in {'those' if again else rows} of {place.removeprefix('among ')}"
        return None

    def _place_of_answer(self, name: str, level: str, answer: bool, again: bool) -> str | None:
        label, words = self.bare(name), self.words(name)
        if (sex := re.sub(" (sex|gender)$", "", label.lower())) in ("female", "male"):
            return f"among {level_frames.of_sex('female' if answer == (sex == 'female') else 'male', self.those)}"
        if len(levels := self.levels.get(name, [])) > 2:  # "no" is then not all the rest
            answers = self.all_level_words(name)
            if not self.is_condition(name) or any(self.answer(name, other) is None for other in levels):
                return level_frames.of_level(words, level, answers, self.those, again)
        if name not in self.phrases and (place := level_frames.of_rows_themselves(label, answer, self.those, again)):
            return place
        is_opposite = not answer and any(self.level_phrase(name, other) for other in levels or ["1"])
        is_opposite = is_opposite and not label_grammar.is_condition(label) and label_grammar.is_yes_or_no(label)
        if is_opposite and (place := level_frames.of_answer(label, answer, self.those, again)):
            return place  # and not "without birth in spring"
        if self.is_condition(name) or level.lower() in ("present", "absent") and not english.is_quoted(words):
            if again:
                return f"among those with {self.pronoun(name, 'them')}" if answer else "among those without"
            article = "a " * bool(re.match(r"(\w+ )?history of ", words))
            return f"among {self.those} {'with' if answer else 'without'} {article}{words}"
        coded = level in ("0", "1")
        place = level_frames.of_answer(label, answer, self.those, again)
        if place and (not coded or label_grammar.is_yes_or_no(label)):
            return place
        if coded:  # nothing says that 1 is yes
            group = level_frames.of_level(words, level, ["0", "1"], self.those, again)
            return group or f"in group {level}{'' if again else f' for {words}'}"
        group = f"the {words.removeprefix('the ').removesuffix(' group')} group"
        return (
            f"in {group}"
            if answer
            else level_frames.the_rest(self.those)
            if again
            else f"among {self.those} outside {group}"
        )

    def arm(self, name: str, value: Value) -> str:
        """A treatment is seldom a proper name."""
        arm = self._spelt(name, value)
        if graded := arm_labels.graded(self.bare(name), arm):
            return graded
        is_a_brand = level_labels.is_a_brand(arm, [self._spelt(name, one) for one in self.levels.get(name, [])])
        if level_labels.has_names(self.bare(name)) or level_labels.is_a_title(arm) or is_a_brand:
            return arm.removesuffix(" group")
        return self.as_written(english.in_sentence(arm), arm).removesuffix(" group")

    def members(self, name: str, value: Value, again: bool = False) -> str:
        """Those at a level. `again` is for a sentence that has named the variable already."""
        if members := self.natural_members(name, value, again):
            return members
        if english.is_quoted(self.words(name)) or self.answer(name, value) is not None:
            return f"those with {self.value_words(name, value)} for {self.words(name)}"
        return f"those whose {self.words(name).removeprefix('the ')} {self.was(name)} {self.value_words(name, value)}"

    def among(self, name: str, value: Value, again: bool = False) -> str:
        """Where a number was found: "among smokers", "in the placebo group" or "where parity was 2"."""
        if place := self._natural_place(name, value, again):
            return place
        subject = self.pronoun(name) if again else self.words(name)
        return f"where {subject} {self.was(name)} {self.value_words(name, value)}"

    def places(self, name: str, values: Sequence[Value]) -> list[str]:
        """`among` for each of the levels of one sentence, which names the variable once."""
        phrased = any(self.level_phrase(name, value) for value in values)
        places = [self.among(name, value, again=index > 0 and not phrased) for index, value in enumerate(values)]
        dated = [match for place in places if (match := re.fullmatch(r"(among .+) (in \d{4}\S*)", place))]
        if len(dated) == len(places) > 2 and len({match[1] for match in dated}) == 1:
            return [places[0], *(match[2] for match in dated[1:])]
        return places

    def brief_places(self, name: str, values: Sequence[Value]) -> list[str]:
        """`places`, as "with infection" and "without" where they can be."""
        places = self.places(name, values)
        if any(place.endswith(f" {self.those}") and place != level_frames.the_rest(self.those) for place in places):
            return list(places)  # "with the wild type" cannot stand beside "among heterozygous men"
        return [level_frames.without_those(place, self.those) for place in places]
