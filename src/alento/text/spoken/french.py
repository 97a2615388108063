"""French, as in France."""

import re

from alento.text.spoken.language import Language, Number
from alento.text.spoken.numerals import ALONE, DAY
from alento.text.spoken.rules import END, LETTER, START, Context, Match, Rule, any_of, table, words
from alento.text.spoken.shorthand import ROMAN, roman_value

_FEMININE_ENDINGS = ("e", "tion", "sion", "xion", "té", "tié", "aison")
_MASCULINE_ENDINGS = (
    *("age", "ège", "ème", "isme", "iste", "aire", "oire", "mètre", "gramme", "litre", "phone", "scope", "ice"),
    *("cle", "acte", "ble", "ule", "ome", "ôme", "âtre", "istre", "estre", "gle"),
)
_FEMININE = words("""
    fois nuit main clé clef dent fleur couleur douleur erreur valeur odeur peur sœur voix noix croix part mer peau eau
    chanson boisson leçon façon prison souris loi fin forêt photo radio moto vidéo page image plage cage crème table
    histoire armoire victoire poire boucle pilule gélule capsule cellule formule virgule boule ampoule poule règle
    liste piste paire affaire actrice épice
""")
_MASCULINE = words("""
    livre verre homme membre élève groupe arbre exemple nombre dimanche pouce mile centime musée lycée été côté pâté
    comité comté père frère prince titre chapitre centre ordre timbre sucre litre cadre chiffre cube tube code mode
    monde texte poste reste geste compte disque risque masque casque chèque rêve fleuve signe modèle rôle domaine
    immeuble volume légume costume régime crime terme site adulte malade kilo hectare incendie parapluie gîte
    magazine pique stade lustre coffre autre
""")
_ORDINAL_MARK = r"(er|re|ère|nde?|ième|ème|eme|è|e)(s?)"


class French(Language):
    locale = "fr"
    months = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split()
    short_months = table("""
        janv = janvier; févr|fév = février; avr = avril; juil = juillet; sept. = septembre; oct = octobre
        nov = novembre; déc = décembre
    """)

    function_words = words("""
        le la les l un une des du de d je j tu il elle on nous vous ils elles ce c cet cette ces mon ma mes son sa et
        ou mais que qu qui si quand comme où ne n pas non oui à au aux en dans sur pour par avec sans entre contre
        est sont était a ont y plus puis ensuite alors après avant encore chaque ça me te se reste même
    """)
    common_words = words("suis ai veux merci bonjour très bien fait moi toi aujourd hui tout plaît coûte faut être")
    spelling = r"[èùûîœë]|(eau|eaux|eux|ez|ais|ait|ée|ées|oir|ois)$"

    terms = table("""
        decimal = virgule; dotted|. = point; minus = moins; range|ratio = à; between = entre; per = par
        sharp = dièse; @ = arobase; _ = tiret bas; - = tiret; + = plus; & = et; = = égale; % = pour cent
        ° = degrés; × = fois; ÷ = divisé par; § = paragraphe; ± = plus ou moins; ≈|~ = environ; ² = au carré
        ³ = au cube; # = numéro; < = moins de; > = plus de; / = sur
    """)
    titles = table("""
        MM. = messieurs; Mme.|Mme = madame; Mmes = mesdames; Mlle.|Mlle = mademoiselle; Dr.|Dr = docteur
        Pr.|Pr = professeur; Mgr = monseigneur; St.|St = Saint; Ste.|Ste = Sainte; av. = avenue; bd.|bd = boulevard
        p. ex.|par ex. = par exemple; ex. = exemple; c.-à-d.|c-à-d|càd = c'est-à-dire; env. = environ; cf. = voir
        tél. = téléphone; vs.|vs = contre; n°|nº = numéro
    """)
    abbreviations = table("""
        etc.|etc = et cetera; av. J.-C. = avant Jésus-Christ; apr. J.-C. = après Jésus-Christ; Cie = compagnie
        svp|SVP|s.v.p. = s'il vous plaît; stp = s'il te plaît; rdv|RDV = rendez-vous; max. = maximum
    """)
    labels = table("p. = page; pp. = pages; art. = article; chap. = chapitre; vol. = volume; fig. = figure")
    units = table("""
        % = pour cent; ° = degré(s); °C|° C = degré(s) Celsius; °F = degré(s) Fahrenheit; km = kilomètre(s)
        m = mètre(s); cm = centimètre(s); mm = millimètre(s); m²|m2 = mètre(s) carré(s); ha = hectare(s)
        km² = kilomètre(s) carré(s); m³ = mètre(s) cube(s); t = tonne(s); kg = kilogramme(s); g = gramme(s)
        mg = milligramme(s); µg = microgramme(s); l|L = litre(s); dl = décilitre(s); cl|cL = centilitre(s)
        ml|mL = millilitre(s); h = heure(s); min|mn = minute(s); s|sec = seconde(s); ms = milliseconde(s)
        kcal = kilocalorie(s); W = watt(s); kW = kilowatt(s); kWh = kilowattheure(s); V = volt(s); Hz = hertz
        GHz = gigahertz; dB = décibel(s); ko|Ko = kilooctet(s); Mo = mégaoctet(s); Go = gigaoctet(s)
        To = téraoctet(s); x = fois
    """)
    currencies = table("""
        €|EUR = euro(s), centime(s); $|US$|USD = dollar(s), cent(s); £|GBP = livre(s), penny/pence
        ¥ = yen(s); CHF = franc(s) suisse(s), centime(s)
    """)
    scales = table("k|mille = mille; M|million|millions = million(s); bn|Md|Mds|milliard|milliards = milliard(s)")
    code_words = words("pin")
    date_words = words("le du au")
    numbered = words("chapitre partie acte scène tome volume livre article phase type niveau annexe titre")
    kings = words("""
        Louis Henri Charles François Philippe Napoléon Jean Paul Benoît Pie Léon Albert Georges Édouard Ramsès Nicolas
        Guillaume Léopold
    """)
    queens = words("Élisabeth Elisabeth Elizabeth Catherine Marie Isabelle")

    def cardinal(self, value: int, context: Context) -> str:
        feminine = self._is_feminine(context)
        said = self.spell(value, "cardinal-feminine" if feminine else "cardinal-masculine")
        return re.sub(r"(quatre-vingt|(?<=\w )cent)(?= milli)", r"\1s", said)  # these are nouns, so the plural stays

    def _is_feminine(self, context: Context) -> bool:
        noun = context.after[0].lower()
        if noun in self.function_words or noun in self.months or noun == "mille":
            return False
        forms = {noun, noun.removesuffix("s")}
        if forms & (_FEMININE | _MASCULINE):
            return bool(forms & _FEMININE)
        return any(form.endswith(_FEMININE_ENDINGS) and not form.endswith(_MASCULINE_ENDINGS) for form in forms)

    def decimals(self, digits: str) -> str:
        return self.digits(digits) if len(digits) > 3 else self._with_zeros(digits)

    def is_plural(self, number: Number, context: Context) -> bool:
        return number.whole >= 2

    def of(self, noun: str) -> str:
        return f"d'{noun}" if noun[0] in "aeiouéh" else f"de {noun}"

    def price(self, whole: str, cents: int, cent: str) -> str:
        return f"{whole} {self.spell(cents)}" if cents >= 10 else super().price(whole, cents, cent)

    def phone_group(self, digits: str) -> str:
        return ", ".join(map(self._with_zeros, re.findall(r"^\d{3}$|^\d(?=(?:\d\d)*$)|\d\d", digits)))

    def _with_zeros(self, digits: str) -> str:
        rest = digits.lstrip("0")
        return " ".join(["zéro"] * (len(digits) - len(rest)) + ([self.spell(int(rest))] if rest else []))

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self._day(day)} {self.months[month - 1]}"

    def time(self, hour: int, minute: int, context: Context) -> str:
        hours = self.counted(hour, self.units["h"])
        return f"{hours} {self.spell(minute, 'cardinal-feminine')}" if minute else hours

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        feminine = self._is_feminine(context)
        if denominator == 2:
            if whole is not None:
                return f"{self.cardinal(whole, context)} et demi{'e' * feminine}"
            return "une demi" if feminine else "un demi"
        part = {3: "tiers", 4: "quart"}.get(denominator) or self.spell(denominator, "ordinal-masculine")
        share = f"{self.spell(numerator)} {part}{'s' * (numerator > 1 and denominator != 3)}"
        return share if whole is None else f"{self.spell(whole)} et {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return self.spell(value) if value > 1 else "première" if queen else "premier"

    def word_rules(self) -> list[Rule]:
        return [
            (rf"{START}M\.(?= (?:l[e'] ?|de )?[A-ZÉ]{LETTER}| le )", lambda _: "monsieur"),
            (rf"{START}({ROMAN}){_ORDINAL_MARK}{END}", self._roman_ordinal),
        ]

    def number_rules(self) -> list[Rule]:
        return [
            (rf"{ALONE}([01]?\d|2[0-4]) ?h ?([0-5]\d)(?: ?min)?{END}", self._hours),
            (rf"{ALONE}(0\d)() ?h{END}", self._hours),
            (rf"{ALONE}(\d{{1,4}}){_ORDINAL_MARK}{END}", lambda match: self._ordinal(int(match[1]), match)),
            (rf"{ALONE}{DAY}(?= {any_of(self.months)}\b)", lambda match: self._day(int(match[0]))),
            (r"(?<![\d,])(\d{1,6}) ?€ ?(\d\d)(?![\d,])", lambda match: f"{match[1]},{match[2]} €"),
            (r"(?<![\d,.])(\d*[2-68]1|1) ?£", self._pounds),
        ]

    def _day(self, day: int) -> str:
        return "premier" if day == 1 else self.spell(day)

    def _hours(self, match: Match) -> str:
        return self.time(int(match[1]), int(match[2] or 0), Context())

    def _pounds(self, match: Match) -> str | None:
        """A book is masculine, and the money feminine."""
        if len(match[1]) > 6:
            return None
        return f"{self.spell(int(match[1]), 'cardinal-feminine')} livre{'s' * (match[1] != '1')}"

    def _roman_ordinal(self, match: Match) -> str | None:
        value = roman_value(match[1])
        is_a_word = (value == 1) != (match[2] in ("er", "re", "ère")) or match[0] == "Ire"  # such as Ver and Inde
        return None if is_a_word or match[2].startswith("nd") else self._ordinal(value, match)

    def _ordinal(self, value: int, match: Match) -> str:
        mark, plural = match[2], match[3]
        if mark.startswith("nd") and value == 2:
            return f"seco{mark}{plural}"
        return self.spell(value, "ordinal-feminine" if mark in ("re", "ère") else "ordinal-masculine") + plural
