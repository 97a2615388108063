"""German. The case of a number is taken from the word or two before it."""

from typing import Literal

from alento.text.spoken.language import Language
from alento.text.spoken.numerals import ALONE, DAY
from alento.text.spoken.rules import LETTER, Context, Match, Rule, any_of, table, words

Gender = Literal["m", "f", "n"]

# The longest ending that matches decides, so that compounds follow their last part.
_GENDERS: dict[str, Gender] = {
    **dict.fromkeys(
        words("""
            e ung heit keit schaft ion tät ik ei ur enz anz erin uhr nacht zeit zahl stadt hand frau person mutter
            tochter schwester tür bank fahrt arbeit antwort wand welt gabel kartoffel zwiebel tafel schachtel kapsel
            nummer mark wahl art schicht tat kraft wurst nuss milch million regel insel schüssel nachricht kuh maus
        """),
        "f",
    ),
    **dict.fromkeys(
        words("""
            chen lein ment um gramm kilo jahr mal kind haus buch glas stück prozent pfund bett zimmer fenster auto
            brot bier wort bild spiel land tor paar ticket paket kapitel jahrhundert viertel drittel auge ende
            gebäude byte watt volt hertz problem semester quartal blatt kissen tuch heft foto hotel mädchen grad
            geschoss rad ziel dutzend lied tier konzert gesetz
        """),
        "n",
    ),
    **dict.fromkeys(
        words("name käse junge kunde kollege kaffee tee see kuchen baum raum traum monat start motor"), "m"
    ),
    "ei": "n",
    **dict.fromkeys(("erei", "partei", "datei", "polizei"), "f"),
}
_DATIVE = words("in mit nach vor seit von zu bei aus ab an unter hinter neben zwischen binnen")
_ACCUSATIVE = words("für um ohne durch gegen bis über auf")
_GENITIVE = words("innerhalb während wegen trotz")
_NOMINATIVE = words("ist sind war waren fehlt bleibt kam kommt")
_HEDGES = words("nur noch etwa circa ungefähr genau fast knapp gut mindestens höchstens rund")
_WEAK_N = words("dem den des am im vom zum zur beim")
_WEAK_E = words("die das ins ans aufs fürs jede jedes diese dieses")
_POSSESSIVES = words("ein kein mein dein sein ihr unser euer")
_RANKED = words("Stock Etage Platz Mal Klasse Jahrhundert Geburtstag Liga Auflage Kapitel Versuch Advent Weltkrieg")


def _gender(noun: str) -> Gender:
    noun = noun.lower()
    return next((_GENDERS[noun[start:]] for start in range(len(noun)) if noun[start:] in _GENDERS), "m")


class German(Language):
    locale = "de"
    months = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
    short_months = {month[:3]: month for month in months if len(month) > 4} | {"Sept": "September"}

    function_words = words("""
        der die das den dem des ein eine einen ich du er sie es wir ihr man mein meine sein seine dieser diese und
        oder aber dass wenn weil als wie was wer wo warum nicht ja nein in im an am auf mit von vom zu zum für bei
        nach vor aus um bis seit ist sind war hat haben wird dann danach da dort hier so auch noch nur jetzt heute
        bitte doch also alle leider außerdem deshalb
    """)
    common_words = words("bin habe möchte danke guten gut sehr mir mich dir dich uns kann macht kostet geht gibt uhr")
    spelling = r"[äöüß]|sch|(ung|ungen|keit|heit|lich|cht|chen)$"

    terms = table("""
        decimal = Komma; dotted|. = Punkt; minus = minus; range = bis; ratio = zu; between = zwischen; per = pro
        sharp = sharp; @ = at; _ = Unterstrich; - = Bindestrich; + = plus; & = und; = = gleich; % = Prozent
        ° = Grad; × = mal; ÷ = geteilt durch; § = Paragraf; ± = plus minus; ≈|~ = etwa; ² = hoch zwei
        ³ = hoch drei; # = Nummer; < = weniger als; > = mehr als; / = zu
    """)
    titles = table("""
        Dr. = Doktor; Prof. = Professor; Hr. = Herr; Hrn. = Herrn; St. = Sankt; z. B. = zum Beispiel
        d. h. = das heißt; u. a. = unter anderem; z. T. = zum Teil; u. U. = unter Umständen; v. a. = vor allem
        i. d. R. = in der Regel; ca.|ca = circa; bzw. = beziehungsweise; ggf. = gegebenenfalls; evtl. = eventuell
        inkl. = inklusive; exkl. = exklusive; zzgl. = zuzüglich; vgl. = vergleiche; bspw. = beispielsweise
        bzgl. = bezüglich; mind. = mindestens; max. = maximal; geb. = geboren; Tel. = Telefon; Nr. = Nummer
        vs.|vs = gegen
    """)
    abbreviations = table("""
        usw.|u. s. w. = und so weiter; etc. = et cetera; o. Ä. = oder Ähnliches; v. Chr. = vor Christus
        n. Chr. = nach Christus; Str. = Straße; MwSt. = Mehrwertsteuer; Hbf.|Hbf = Hauptbahnhof; Jh. = Jahrhundert
        Abt. = Abteilung; tägl. = täglich
    """)
    labels = table("S. = Seite; Abs. = Absatz; Art. = Artikel; Kap. = Kapitel; Bd. = Band; Abb. = Abbildung")
    units = table("""
        % = Prozent; ° = Grad; °C|° C = Grad Celsius; °F = Grad Fahrenheit; km = Kilometer; m = Meter
        cm = Zentimeter; mm = Millimeter; m²|m2|qm = Quadratmeter; km² = Quadratkilometer; m³ = Kubikmeter
        ha = Hektar; t = Tonne(n); kg = Kilogramm; g = Gramm; mg = Milligramm; µg = Mikrogramm; l|L = Liter
        cl = Zentiliter; ml = Milliliter; h|Std.|Std = Stunde(n); min|Min.|Min|min. = Minute(n)
        s|Sek.|Sek = Sekunde(n); ms = Millisekunde(n); kcal = Kilokalorie(n); W = Watt; kW = Kilowatt
        kWh = Kilowattstunde(n); V = Volt; Hz = Hertz; GHz = Gigahertz; dB = Dezibel; kB|KB = Kilobyte
        MB = Megabyte; GB = Gigabyte; TB = Terabyte; EL = Esslöffel; TL = Teelöffel; Stk. = Stück; ct|Ct. = Cent
    """)
    currencies = table("""
        €|EUR|Euro = Euro, Cent; $|US$|USD = Dollar, Cent; £|GBP = Pfund, Penny/Pence; ¥ = Yen
        CHF = Franken, Rappen
    """)
    scales = table("""
        k|Tsd. = tausend; M|Mio.|Mio|Million|Millionen = Million(en); bn|Mrd.|Mrd|Milliarde|Milliarden = Milliarde(n)
    """)
    code_words = words("pin code telefon postleitzahl plz durchwahl")
    date_words = words("am")
    numbered = words("kapitel teil akt band buch artikel phase typ stufe klasse anhang")
    kings = words("""
        Ludwig Friedrich Wilhelm Heinrich Karl Otto Franz Joseph Konrad Maximilian Johannes Paul Benedikt Pius Leo
        Georg Charles Napoleon Ramses Philipp Leopold Peter
    """)
    queens = words("Elisabeth Elizabeth Katharina Maria")

    def cardinal(self, value: int, context: Context) -> str:
        noun = context.after[0]
        if value != 1 or not noun[:1].isupper() or noun.lower() in self.function_words:
            return "ein" if value == 1 and noun in ("mal", "tausend") else self.spell(value)
        return "ein" if noun == "Uhr" else "ein" + self._article_ending(_gender(noun), context)

    def _article_ending(self, gender: Gender, context: Context) -> str:
        before = next((word for word in context.before if word not in _HEDGES), "")
        if before in _DATIVE | _GENITIVE:
            return "er" if gender == "f" else "em" if before in _DATIVE else "es"
        is_object = before.isalpha() and before not in _NOMINATIVE
        return {"m": "en" if is_object else "", "f": "e", "n": ""}[gender]

    def price(self, whole: str, cents: int, cent: str) -> str:
        return f"{whole} {self.spell(cents)}" if cents >= 10 else super().price(whole, cents, cent)

    def year(self, value: int) -> str:
        return self.spell(value, "numbering-year")

    def is_year(self, value: int, context: Context) -> bool:
        before = context.before[0]
        if before in ("jahr", "jahre", "jahres") or before.title() in self.months:
            return True
        is_sum = before in ("ist", "sind", "beträgt", "macht", "nummer", "seite", "zimmer") and value < 1900
        return 1100 <= value < 2000 and not context.after[0][:1].isupper() and not is_sum

    def opens_sentence(self, word: str) -> bool:
        """Nouns have capitals too, so only a word that is no noun tells."""
        return not word or (word[0].isupper() and word.lower() in self.function_words)

    def date(self, day: int, month: int, context: Context) -> str:
        name = self.months[month - 1]
        return f"{self._ordinal(day, context.followed_by(name))} {name}"

    def time(self, hour: int, minute: int, context: Context) -> str:
        hours = self.counted(hour, "Uhr")
        return f"{hours} {self.spell(minute)}" if minute else hours

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        noun = context.after[0]
        if denominator == 2 and whole is not None:
            return f"{self.spell(whole, 'cardinal-masculine')}einhalb"
        if denominator == 2 and noun[:1].isupper():
            ending = self._article_ending(_gender(noun), context)
            half = {"": "er" if _gender(noun) == "m" else "es", "e": "e"}.get(ending, "en")
            return f"ein{ending} halb{half}"
        part = "halb" if denominator == 2 else f"{self.spell(denominator, 'ordinal').removeprefix('ein')}l".title()
        share = f"{self.spell(numerator, 'cardinal-masculine')} {part}"
        return share if whole is None else f"{self.spell(whole, 'cardinal-masculine')} {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        ordinal = self.spell(value, "ordinal").title()
        if _DATIVE.intersection(context.before[:2]):
            return f"{'der' if queen else 'dem'} {ordinal}n"
        if context.before[0] in _ACCUSATIVE and not queen:
            return f"den {ordinal}n"
        return f"{'die' if queen else 'der'} {ordinal}"

    def word_rules(self) -> list[Rule]:
        return [
            (rf"({LETTER}{{2,40}})str\.", lambda match: f"{match[1]}straße{self.stop(match)}"),
            (r"\bFr\.(?= [A-ZÄÖÜ])", lambda _: "Frau"),
        ]

    def number_rules(self) -> list[Rule]:
        return [
            (rf"{ALONE}([01]?\d|2[0-4])\.([0-5]\d) ?Uhr\b", self._dotted_time),
            (rf"{ALONE}({DAY})\.(0?[1-9]|1[0-2])\.(?!\d)", self._day_and_month),
            (rf"(?<=\d\.) ?[-–] ?(?={DAY}\. {any_of(self.months)})", lambda _: " bis"),
            (rf"{ALONE}(\d{{1,3}})\.(?![\d.])", self._dotted_ordinal),
            (rf"{ALONE}(\d{{1,4}})(ern?|fach\w*|-?mal|x|-?(?:jährig|tägig|stündig|köpfig)\w*)\b", self._compound),
            (r"(?<=\d),[-–]+", lambda _: ""),  # 5,- €
        ]

    def _dotted_time(self, match: Match) -> str:
        return self.time(int(match[1]), int(match[2]), Context())

    def _day_and_month(self, match: Match) -> str:
        return self.date(int(match[1]), int(match[2]), Context.of(match)) + self.stop(match)

    def _dotted_ordinal(self, match: Match) -> str | None:
        context = Context.of(match)
        before, after = context.before[0], context.after[0]
        if self.opens_sentence(after):
            is_ordinal = before in _WEAK_N | {"der"}
        else:
            introduced = before in _WEAK_N | _WEAK_E | {"der", "jeder", "jeden", "jedem"} or _possessive(before)
            is_ordinal = introduced or after.islower() or after in _RANKED or after in self.months
        return self._ordinal(int(match[1]), context) + self.stop(match) if is_ordinal else None

    def _ordinal(self, value: int, context: Context) -> str:
        (before, earlier, _), gender = context.before, _gender(context.after[0])
        if before in ("der", "jeder", "dieser"):
            ending = "n" if gender == "f" or earlier in _DATIVE | _GENITIVE | {"auf"} else ""
        elif before in _WEAK_E or (_possessive(before) and before.endswith("e")):
            ending = ""
        elif before in _WEAK_N | _DATIVE | {"bis", "und", "jeden", "jedem"} or (
            _possessive(before) and before not in _POSSESSIVES
        ):
            ending = "n"
        else:
            ending = {"m": "r", "f": "", "n": "s"}[gender]
        return self.spell(value, "ordinal") + ending

    def _compound(self, match: Match) -> str:
        value, ending = int(match[1]), match[2].removeprefix("-").replace("x", "mal")
        if ending.startswith("er"):
            return self.year(value) + ending
        return self.spell(value, "cardinal-masculine") + ending


def _possessive(word: str) -> bool:
    return any(word.removesuffix(ending) in _POSSESSIVES for ending in ("", "e", "em", "en", "er", "es"))
