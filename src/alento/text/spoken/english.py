"""English. Dates in digits are read month first, unless that is impossible."""

import re

from alento.text.spoken.language import Language, Number
from alento.text.spoken.numerals import ALONE, DAY
from alento.text.spoken.rules import END, START, Context, Match, Rule, any_of, table, words

_BEFORE_YEARS = words("in since year circa around until till by from of before after during between early late the")
_IRREGULAR_PLURALS = words("people men women children feet staff fish sheep")
_MERIDIEM = r" ?([ap])(?:\. ?m\b\.?|m\b)"


class English(Language):
    locale = "en"
    number = (
        r"[1-9]\d{0,2}(?:(?:,\d{3}){1,4}|(?: \d00)(?: 000){0,3}(?<=000))(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+"
    )
    decimal_mark = "."
    months = "January February March April May June July August September October November December".split()
    short_months = {month[:3]: month for month in months if len(month) > 3} | {"Sept": "September"}
    month_first = True
    phone = r"(?:1[-. ])?(?:\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}|\d\d[1-9]-\d{4}(?<!00)"

    function_words = words("""
        a an the this that these those i you he she it we they my your his her its our their and or but so if then
        when what who how why where there here is are was were be has have had does do did will would can could not
        no yes of to in on at by for from with as about after before now please also however today let
    """)
    common_words = words("am me him them us thanks thank hello good need want like know get just very much some all")
    spelling = r"^(th|wh)|(ing|ght|ly|n't|'ll|'re|'m|ould)$"

    terms = table("""
        decimal|dotted = point; minus = minus; range|ratio = to; between = between; per = per; sharp = sharp
        . = dot; @ = at; _ = underscore; - = dash; + = plus; & = and; = = equals; % = percent; ° = degrees
        × = times; ÷ = divided by; § = section; ± = plus or minus; ≈|~ = about; ² = squared; ³ = cubed
        # = number; < = less than; > = more than; / = over
    """)
    titles = table("""
        Mr.|Mr = Mister; Mrs.|Mrs = Missus; Ms.|Ms = Miz; Dr.|Dr = Doctor; Prof. = Professor; Rev. = Reverend
        Capt. = Captain; Gen. = General; Lt. = Lieutenant; Col. = Colonel; Sgt. = Sergeant; Gov. = Governor
        Sen. = Senator; Mt. = Mount; Ft. = Fort; vs.|vs = versus; e.g.|e. g. = for example; i.e.|i. e. = that is
        approx.|approx = approximately; cf. = compare; incl. = including; w/o = without; tel. = telephone
    """)
    abbreviations = table("""
        etc.|etc = et cetera; Jr.|Jr = Junior; Sr. = Senior; Ave.|Ave = Avenue; Rd.|Rd = Road; Blvd. = Boulevard
        Ln. = Lane; apt. = apartment; dept. = department; Inc. = Incorporated; Ltd.|Ltd = Limited; Co. = Company
        Corp. = Corporation; Bros. = Brothers; misc. = miscellaneous; appt. = appointment; Ph.D. = P H D
        Mon. = Monday; Tue.|Tues. = Tuesday; Wed. = Wednesday; Thu.|Thurs. = Thursday; Fri. = Friday
        24/7 = twenty-four seven
    """)
    labels = table("""
        no.|No = number; nos. = numbers; p. = page; pp. = pages; vol. = volume; fig. = figure; ch. = chapter
        ext. = extension; art. = article; ca. = circa; max. = maximum; est. = established
    """)
    units = table("""
        % = percent; ° = degree(s); °C|° C = degree(s) Celsius; °F|° F = degree(s) Fahrenheit; ¢ = cent(s)
        km = kilometer(s); m = meter(s); cm = centimeter(s); mm = millimeter(s); mi = mile(s); yd = yard(s)
        ft|ft. = foot/feet; m²|m2|sq m = square meter(s); km² = square kilometer(s); m³ = cubic meter(s)
        sq ft|ft² = square foot/square feet; ha = hectare(s); kg = kilogram(s); g = gram(s); mg = milligram(s)
        µg|mcg = microgram(s); lb|lbs|lb.|lbs. = pound(s); oz|oz. = ounce(s); fl oz = fluid ounce(s); l|L = liter(s)
        ml|mL = milliliter(s); cl = centiliter(s); dL = deciliter(s); gal = gallon(s); tsp = teaspoon(s)
        tbsp = tablespoon(s); h|hr|hrs = hour(s); min|mins|min. = minute(s); s|sec|secs = second(s)
        ms = millisecond(s); yr|yrs = year(s); mo = month(s); mph = mile(s) per hour; kph = kilometer(s) per hour
        bpm = beat(s) per minute; rpm = revolution(s) per minute; mmHg = millimeter(s) of mercury
        kcal = kilocalorie(s); W = watt(s); kW = kilowatt(s); kWh = kilowatt hour(s); V = volt(s); dB = decibel(s)
        Hz = hertz; kHz = kilohertz; MHz = megahertz; GHz = gigahertz; kB|KB = kilobyte(s); MB = megabyte(s)
        GB = gigabyte(s); TB = terabyte(s); Mbps = megabit(s) per second; x = times
    """)
    currencies = table("""
        $|US$|USD = dollar(s), cent(s); €|EUR = euro(s), cent(s); £|GBP = pound(s), penny/pence; ¥|JPY = yen
        CHF = Swiss franc(s), centime(s); ₹ = rupee(s); R$ = real/reais, centavo(s); ₫ = dong
    """)
    scales = table("k|thousand = thousand; M|million = million; bn|billion = billion; trillion = trillion")
    code_words = words("call dial pin code zip phone telephone extension")
    date_words = words("on due dated")
    numbered = words("chapter part act scene book volume section article phase stage type class level war grade")
    kings = words("""
        Henry Edward George Charles William James Richard John Louis Philip Peter Paul Pius Leo Benedict Gregory
        Francis Alexander Nicholas Frederick Napoleon Ramses Felipe Wilhelm Ivan
    """)
    queens = words("Elizabeth Mary Catherine Isabella Cleopatra Margaret")

    def is_plural(self, number: Number, context: Context) -> bool:
        describes_a_noun = context.before[0] in ("a", "an") and context.after[0].isalpha()  # a five dollar bill
        return number != Number(1) and not describes_a_noun

    def year(self, value: int) -> str:
        return self.spell(value, "numbering-year")

    def is_year(self, value: int, context: Context) -> bool:
        before, after = context.before[0], context.after[0]
        if not 1000 < value < 2100:
            return False
        if before in ("in", "since", "the") or before.title() in self.months or after in ("AD", "BC"):
            return True
        counted = after in _IRREGULAR_PLURALS or (after.endswith("s") and after not in self.function_words)
        return not counted and (value >= 1900 or before in _BEFORE_YEARS or before in ",(")

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self.months[month - 1]} {self.spell(day, 'ordinal')}"

    def dated(self, date: str, year: int) -> str:
        return f"{date}, {self.year(year)}"

    def time(self, hour: int, minute: int, context: Context) -> str:
        if minute:
            return f"{self.spell(hour)} {'oh ' * (minute < 10)}{self.spell(minute)}"
        return "midnight" if hour % 24 == 0 else self.spell(hour) + (" o'clock" if hour <= 12 else " hundred")

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        part = {2: "half", 4: "quarter"}.get(denominator) or self.spell(denominator, "ordinal").removeprefix("one ")
        if numerator > 1:
            share = f"{self.spell(numerator)} {part}s"
        else:
            share = f"{'one' if whole is None else 'an' if part[0] == 'e' else 'a'} {part}"
        return share if whole is None else f"{self.spell(whole)} and {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return f"the {self.spell(value, 'ordinal').title()}"

    def word_rules(self) -> list[Rule]:
        return [
            (rf"{START}(St|Dr){END}\.?", self._saint_or_street),
            (rf"(?i)({_MERIDIEM}|:\d\d) ?[-–] ?(?=\d\d?(?:[.:]\d\d)?{_MERIDIEM})", lambda match: f"{match[1]} to"),
            (rf"(?i){ALONE}(\d\d?)(?:[.:]([0-5]\d))?{_MERIDIEM}", self._twelve_hour_time),
            (r"(?<![\d.])(\d)' ?(\d\d?)(?:\"|'')", lambda match: f"{match[1]} foot {match[2]}"),
        ]

    def number_rules(self) -> list[Rule]:
        month, day = any_of(self.months), rf"({DAY})(?:st|nd|rd|th)?"
        return [
            (rf"\b({month}) {day}(?: ?[-–] ?{day})?(?![\w%]|[.,:]\d)", self._month_then_day),
            (rf"(\b[Tt]he )?{ALONE}{day}(?: ?[-–] ?{day})? (?:of )?({month})\b", self._day_then_month),
            (rf"(?i){ALONE}(\d{{1,3}}(?:,?\d{{3}})?)(?:st|nd|rd|th)\b", lambda match: self._ordinal(match[1])),
            (rf"{ALONE}'?(1\d\d0|20\d0|[1-9]0)'?s\b", self._decade),
        ]

    def _ordinal(self, digits: str) -> str:
        return self.spell(int(digits.replace(",", "")), "ordinal")

    def _month_then_day(self, match: Match) -> str:
        return f"{match[1]} {' to '.join(self._ordinal(day) for day in match.groups()[1:] if day)}"

    def _day_then_month(self, match: Match) -> str:
        days = " to the ".join(self._ordinal(day) for day in (match[2], match[3]) if day)
        return f"{match[1] or 'the '}{days} of {match[4]}"

    def _decade(self, match: Match) -> str | None:
        if len(match[0]) == 3 and not words("the his her my your their our early mid late") & {
            *Context.of(match).before
        }:
            return None  # seconds
        return re.sub("y$", "ie", self.year(int(match[1]))) + "s"

    def _twelve_hour_time(self, match: Match) -> str:
        hour, minute = int(match[1]), int(match[2] or 0)
        clock = self.time(hour, minute, Context()) if minute else str(hour)  # digits, so that 9-5pm stays a range
        return f"{clock} {match[3].upper()} M{self.stop(match)}"

    def _saint_or_street(self, match: Match) -> str:
        before = match.string[max(0, match.start() - 40) : match.start()].split()[-2:]
        following = Context.of(match).after[0]
        names_someone = following[:1].isupper() and following.lower() not in self.function_words
        follows_name = bool(before) and before[-1].isalnum() and not before[-1].islower() and len(before) > 1
        follows_number = bool(before) and before[-1][0].isdigit() and before[-1].isalnum()
        if not names_someone and (follows_name or follows_number or match[1] == "St"):
            return {"St": "Street", "Dr": "Drive"}[match[1]] + self.stop(match)
        return {"St": "Saint", "Dr": "Doctor"}[match[1]] + "." * (not following)
