"""Studies of rows that stay in their partitions."""

from statreport.findings.finding import AlwaysNote, Labels


class Partitioned(AlwaysNote):
    code = "partitioned"
    rows: int
    examined: int
    """The rows on which the questions about the data were asked."""

    def message(self, labels: Labels) -> str:
        told = (
            "With partitioned = true there are no unadjusted estimates, tests of trend, plots of predictions, AUC or "
            "corrections for optimism, and the model's assumptions (linearity, equal variance, excess zeros) are not "
            "checked. To see those, run the study without it on some of the rows."
        )
        if self.examined < self.rows:
            told += (
                f" Codes, copies and overlooked identifiers were looked for in {self.examined:,} of the "
                f"{labels.rows(self.rows)}, which hold every level and extreme; a note on how cells were read counts "
                "only those. An identifier whose rows lie far apart can be missed, so name it in cluster."
            )
        return told


class UnstableResamples(AlwaysNote):
    code = "bootstrap-unstable"
    troubled: int
    replicates: int

    def message(self, labels: Labels) -> str:
        return (
            f"The bootstrap was left out, since {self.troubled:,} of {self.replicates:,} resamples lacked a level or "
            "had no finite estimates, which partitioned = true does not work around. Merge rare levels with the option "
            "levels."
        )
