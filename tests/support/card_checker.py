"""Reads a morning's English cards as their owner would, and checks them against the raw days.

It shares no code with the product, and takes nothing from a card but its text and its measure.
"""

import calendar
import math
import re
from datetime import date, timedelta
from statistics import fmean

DAY = timedelta(1)
AMOUNT = r"(\d\d:\d\d|\d+ h(?: \d+ min)?|[\d,]*\d(?:\.\d+)?)"
WHEN = r"(?i:(last night|yesterday|today|on \w+day night|on \w+day))"
MONTH = "|".join(calendar.month_name[1:])
DATE = r"(\d+ [A-Z]\w+(?: \d{4})?)"
WEEK = rf"(?:[Ii]n the week of {DATE}|[Ll]ast week)"
UP, DOWN = (
    "above|longer|later|higher|up from|highest|longest|more",
    "below|shorter|earlier|lower|down from|lowest|shortest|fewer|less",
)
SLACK = {
    "steps": 5,
    "calories_burned": 5,
    "calorie_intake": 5,
    "distance": 0.05,
    "resting_heart_rate": 0.05,
    "weight": 0.05,
    "mood": 0.05,
    "breathing_rate": 0.05,
    "blood_oxygen": 0.05,
    "skin_temperature": 0.05,
    "vo2_max": 0.05,
}


def amount(text):
    if clock := re.fullmatch(r"(\d\d):(\d\d)", text):
        return 60 * int(clock[1]) + int(clock[2])
    if hours := re.fullmatch(r"(\d+) h(?: (\d+) min)?", text):
        return 60 * int(hours[1]) + int(hours[2] or 0)
    return float(text.replace(",", ""))


def sign_of(text):
    return bool(re.search(rf"\b({UP})\b", text)) - bool(re.search(rf"\b({DOWN})\b", text))


class Reading:
    """One card, on one morning."""

    def __init__(self, history, today, card):
        self.today, self.text, self.measure = today, card["text"].replace("₂", ""), card["measure"]
        values = history.series(self.measure).tolist() if self.measure in history.measures else []
        dated = {history.date_of(k): it for k, it in enumerate(values) if not math.isnan(it)}
        self.days = {day: it for day, it in dated.items() if day <= today}
        self.clock = self.measure in ("bedtime", "wake_time")

    def near(self, said, true):
        gap = math.remainder(said - true, 1440) if self.clock else said - true
        return abs(gap) <= SLACK.get(self.measure, 0.5) + 1e-6

    def mean(self, first, last):
        values = [it for day, it in self.days.items() if first <= day <= last]
        return fmean(
            values[0] + math.remainder(it - values[0], 1440) if self.clock else it for it in values
        )

    def day_of(self, when):
        when = when.lower()
        if not when.startswith("on "):
            return self.today - DAY * (when == "yesterday")
        back = (
            self.today.weekday() - [it.lower() for it in calendar.day_name].index(when.split()[1])
        ) % 7
        return self.today - back * DAY + DAY * when.endswith("night")

    def date(self, text):
        day, month, *year = text.split()
        return date(
            int(year[0]) if year else max(self.days).year,
            list(calendar.month_name).index(month),
            int(day),
        )

    def week(self, date):
        """Its Monday. Without a date it is last week."""
        return self.date(date) if date else self.today - (self.today.weekday() + 7) * DAY

    def checks(self):
        """Whether each thing that the sentence states is so."""
        text = self.text
        if it := re.search(rf"{WHEN} you passed {AMOUNT}", text):
            total = sum(value for day, value in self.days.items() if day <= self.day_of(it[1]))
            yield total - self.days[self.day_of(it[1])] < amount(it[2]) <= total
        elif it := re.search(rf"(?:^|: ){WHEN} (?:you|your|it) \D+{AMOUNT}", text):
            yield from self._of_a_day(self.day_of(it[1]), amount(it[2]), text[it.end() :])
        elif it := re.search(rf"^{WEEK}\D+{AMOUNT}[^.]* on average", text):
            monday = self.week(it[1])
            yield monday + 6 * DAY < self.today
            yield from self._of_a_span(
                amount(it[2]), (monday, monday + 6 * DAY), (monday - 7 * DAY, monday - DAY)
            )
        elif it := re.search(
            rf"^(?:In )?({MONTH})(?: \d{{4}})?(?: was a steady month:)? "
            rf"you\D+{AMOUNT}[^.]* on average",
            text,
        ):
            last = self.today.replace(day=1) - DAY
            first, before = last.replace(day=1), last.replace(day=1) - DAY
            yield it[1] == f"{last:%B}"
            yield from self._of_a_span(
                amount(it[2]), (first, last), (before.replace(day=1), before)
            )
        elif it := re.search(rf"^So far this week you\D+{AMOUNT}", text) or re.search(
            rf"this week, at {AMOUNT}", text
        ):
            monday, last = self.today - self.today.weekday() * DAY, self.today - DAY
            if "have met" not in text:
                yield from self._of_a_span(
                    amount(it[1]), (monday, last), (monday - 7 * DAY, last - 7 * DAY)
                )
        elif it := re.search(rf"(?:[Oo]ver|Going by) (?:your first )?(\d+) \w+, \D+{AMOUNT}", text):
            first = sorted(self.days)[: int(it[1])]
            yield len(first) == int(it[1]) and self.near(
                amount(it[2]), self.mean(first[0], first[-1])
            )
        elif it := re.search(rf"For (\d+) \w+ in a row, .* usual of {AMOUNT}", text):
            yield self._in_a_row(
                int(it[1]),
                lambda value: (
                    (value - amount(it[2])) * sign_of(text) > -SLACK.get(self.measure, 0.5)
                ),
            )
        elif it := re.search(rf"goal of at least {AMOUNT}.* for (\d+) \w+ in a row", text):
            yield self._in_a_row(int(it[2]), lambda value: value >= amount(it[1]))
        elif it := re.search(
            rf"week of {DATE} you (met|missed) .* at least {AMOUNT}.*\((\d) of (\d)\)", text
        ):
            week = [
                self.days[day] >= amount(it[3])
                for n in range(7)
                if (day := self.date(it[1]) + n * DAY) in self.days
            ]
            yield (week.count(it[2] == "met"), len(week)) == (int(it[4]), int(it[5]))
        elif it := re.search(
            r"on (weekends|[A-Z]\w+day)s? than|night from \w+ to (\w+day) than", text
        ):
            yield from self._of_weekdays(it[1] or it[2])

    def _of_a_day(self, day, said, rest):
        value = self.days[day]
        yield self.near(said, value)
        if it := re.search(rf"(?:{UP}|{DOWN})(?: than)? your usual {AMOUNT}", rest):
            gap = (
                math.remainder(value - amount(it[1]), 1440) if self.clock else value - amount(it[1])
            )
            yield gap * sign_of(it[0]) > 0
        if it := re.search(r"(\w+est) .*?(?:in (\d+) weeks|so far)", rest):
            first = day - 7 * DAY * int(it[2]) + DAY if it[2] else date.min
            yield all(
                (value - other) * sign_of(it[1]) > 0
                for on, other in self.days.items()
                if first <= on < day
            )

    def _of_a_span(self, said, span, before):
        yield self.near(said, self.mean(*span))
        if it := re.search(
            rf"(up from|down from|later than the|earlier than the) {AMOUNT}", self.text
        ):
            yield self.near(amount(it[2]), self.mean(*before))
            yield (
                math.remainder(said - amount(it[2]), 1440 if self.clock else math.inf)
                * sign_of(it[1])
                > 0
            )

    def _in_a_row(self, count, holds):
        ends = [self.today - n * DAY for n in range(3)]
        return any(
            all(
                end - n * DAY in self.days and holds(self.days[end - n * DAY]) for n in range(count)
            )
            for end in ends
        )

    def _of_weekdays(self, name):
        if "faded" in self.text or self.clock:
            return
        week = re.search(WEEK, self.text)
        first, last = (
            (self.week(week[1]), self.week(week[1]) + 6 * DAY)
            if week
            else (date.min, self.today - DAY)
        )
        sides = [[], []]
        for day, value in self.days.items():
            if first <= day <= last:
                sides[day.weekday() >= 5 if name == "weekends" else f"{day:%A}" == name].append(
                    value
                )
        claim = re.search(r"about .*? on ", self.text)[0]
        yield (fmean(sides[1]) - fmean(sides[0])) * sign_of(claim) > 0


def check(history, today, cards):
    """How many of the cards could be read, and the texts of those that are false or clash."""
    read, wrong, about_latest = 0, [], {}
    for card in cards:
        try:
            results = list(Reading(history, today, card).checks())
        except (KeyError, IndexError):  # It speaks of a day that has no value.
            results = [False]
        read += bool(results)
        when, sign = re.search(rf"(?:^|: ){WHEN} you", card["text"]), sign_of(card["text"])
        clashes = (
            when
            and sign
            and about_latest.setdefault((card["measure"], when[1].lower()), sign) != sign
        )
        wrong += [card["text"]] * bool(not all(results) or clashes)
    return read, wrong
