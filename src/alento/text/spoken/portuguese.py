"""European Portuguese."""

import re

from alento.text.spoken.language import Language
from alento.text.spoken.numerals import ALONE, DAY
from alento.text.spoken.rules import END, LETTER, START, Context, Match, Rule, table, words

_FEMININE_ENDINGS = ("a", "ã", "ção", "são", "dade", "tude", "gem", "ice", "ise", "ite", "idão", "ie")
_MASCULINE_ENDINGS = ("grama", "ema", "ista", "oma", "ímã")
_FEMININE = words("""
    vez mulher colher flor dor cor mão mãe avó fonte ponte parte chave classe frase árvore dose foto moto luz voz noz
    cruz raiz lei rede parede sede tarde fase base nave ave sorte morte carne gente nuvem ordem opinião reunião região
    razão questão união ocasião religião noite lente semente corrente torre ponte frente equipe hipótese tese pele
    catedral capital tribo pá chaminé maré atriz alface couve sandes estante saúde gema goma soma lista revista pista
    vista entrevista
""")
_MASCULINE = words("dia mapa planeta clima pijama cometa drama guarda atleta poeta coração convite limite leite índice")
_PLURALS = [("ões", "ão"), ("ns", "m"), ("ais", "al"), ("res", "r"), ("zes", "z"), ("s", "")]
_BILLION = 10**9


class Portuguese(Language):
    locale = "pt_PT"
    months = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro".split()
    short_months = table(";".join(f"{month[:3]}.|{month[:3].title()}. = {month}" for month in months))
    phone = r"(?:2\d|9[1236]|80|70)(?:\d ?\d{3} ?\d{3}| \d{3} \d\d \d\d)"

    function_words = words("""
        o a os as um uma eu tu ele ela nós eles elas este esta isto esse essa isso meu minha e ou mas que se quando
        como onde porque não sim de do da dos das em no na nos nas por pelo pela para com sem ao à às aos é são era
        foi está estava há tem mais menos depois antes agora ainda já hoje cada nunca contra nada apenas vamos fica
    """)
    common_words = words("tenho quero estou estão obrigado obrigada olá bom boa dia muito favor você bem anos custa")
    spelling = r"[ãõ]|(dade|dades|inho|inha|mos|ou)$|lh|[áíóú]"

    terms = table("""
        decimal = vírgula; dotted|. = ponto; minus = menos; range|ratio = a; between = entre; per = por
        sharp = sustenido; @ = arroba; _ = underscore; - = hífen; + = mais; & = e; = = igual a; % = por cento
        ° = graus; × = vezes; ÷ = a dividir por; § = parágrafo; ± = mais ou menos; ≈|~ = cerca de
        ² = ao quadrado; ³ = ao cubo; # = número; < = menos de; > = mais de; / = barra
    """)
    titles = table("""
        sr.|Sr = senhor; sra.|sr.ª|srª|Sra = senhora; srs. = senhores; sras. = senhoras; dr.|Dr = doutor
        dra.|dr.ª|drª|Dra = doutora; prof. = professor; profa.|prof.ª = professora; eng.|eng.º = engenheiro
        eng.ª = engenheira; arq. = arquiteto; enf. = enfermeiro; exmo.|ex.mo = excelentíssimo
        exma.|ex.ma = excelentíssima; V. Exa.|V. Ex.ª = Vossa Excelência; av. = avenida; Sto. = Santo; Sta. = Santa
        Pe. = Padre; Lg. = Largo; Pç. = Praça; Trav. = Travessa; p. ex.|por ex. = por exemplo; ex. = exemplo
        i. e. = isto é; aprox. = aproximadamente; tel. = telefone; tlm. = telemóvel; vs.|vs = versus; obs. = observação
        séc. = século; n.º|nº|n°|n.° = número; pág. = página; págs. = páginas
    """)
    abbreviations = table("""
        etc.|etc = et cetera; Lda.|Lda = Limitada; esq. = esquerdo; dto.|dt.º = direito; r/c = rés do chão
        a. C. = antes de Cristo; d. C. = depois de Cristo; máx. = máximo; mín. = mínimo
    """)
    labels = table("p. = página; pp. = páginas; art.|art.º = artigo; cap. = capítulo; vol. = volume; fig. = figura")
    units = table("""
        % = por cento; ° = grau(s); °C|ºC|° C = grau(s) Celsius; °F|ºF = grau(s) Fahrenheit; km = quilómetro(s)
        m = metro(s); cm = centímetro(s); mm = milímetro(s); m²|m2 = metro(s) quadrado(s); ha = hectare(s)
        km² = quilómetro(s) quadrado(s); m³ = metro(s) cúbico(s); t = tonelada(s); kg = quilograma(s); g = grama(s)
        mg = miligrama(s); µg = micrograma(s); l|L = litro(s); dl = decilitro(s); cl = centilitro(s)
        ml|mL = mililitro(s); h = hora(s); min = minuto(s); s|seg = segundo(s); ms = milissegundo(s)
        kcal = quilocaloria(s); W = watt(s); kW = quilowatt(s); kWh = quilowatt(s)-hora; V = volt(s); Hz = hertz
        GHz = gigahertz; dB = decibel/decibéis; kB|KB = quilobyte(s); MB = megabyte(s); GB = gigabyte(s)
        TB = terabyte(s); x = vez(es)
    """)
    currencies = table("""
        €|EUR = euro(s), cêntimo(s); $|US$|USD = dólar(es), cêntimo(s); £|GBP = libra(s), péni/pence
        R$ = real/reais, centavo(s); ¥ = iene(s); CHF = franco(s) suíço(s), cêntimo(s)
    """)
    scales = table("k|mil = mil; M|milhão|milhões = milhão/milhões; bn|mil milhões = mil milhões")
    code_words = words("pin código telefone telemóvel extensão")
    date_words = words("dia")
    numbered = words("século séculos capítulo parte ato volume tomo livro artigo fase tipo nível anexo")
    kings = words("""
        João Afonso Pedro Manuel Sancho Dinis Fernando Duarte Filipe José Luís Carlos Miguel Henrique Paulo Bento Pio
        Leão Jorge Eduardo Napoleão
    """)
    queens = words("Maria Isabel Catarina")

    def cardinal(self, value: int, context: Context) -> str:
        return self._gendered(value, self._is_feminine(value, context))

    def _gendered(self, value: int, feminine: bool) -> str:
        if value < _BILLION:
            return self.spell(value, "cardinal-feminine" if feminine else "cardinal-masculine")
        # The long scale counts up to 999,999 millions, which the number library does not.
        size, one, many = (10**12, "bilião", "biliões") if value >= 10**12 else (10**6, "milhão", "milhões")
        count, rest = divmod(value, size)
        said = f"{self._gendered(count, False)} {one if count == 1 else many}"
        if not rest:
            return said
        groups = [int(group) for group in f"{rest:,}".split(",") if int(group)]
        joined = len(groups) == 1 and (groups[0] < 100 or groups[0] % 100 == 0)
        return f"{said}{' e' * joined} {self._gendered(rest, feminine)}"

    def _is_feminine(self, value: int, context: Context) -> bool:
        if context.before[0] in ("à", "às") and value <= 24:  # the hour
            return True
        thousands = context.after[0] == "mil" and context.after[1] != "milhões"
        noun = context.after[thousands].lower()
        if noun in self.function_words or ((value != 1 or thousands) and not noun.endswith("s")):
            return False
        forms = {noun, *(noun.removesuffix(many) + one for many, one in _PLURALS if noun.endswith(many))}
        if forms & (_FEMININE | _MASCULINE):
            return bool(forms & _FEMININE)
        return any(form.endswith(_FEMININE_ENDINGS) and not form.endswith(_MASCULINE_ENDINGS) for form in forms)

    def decimals(self, digits: str) -> str:
        return self.digits(digits) if len(digits) > 2 or digits[0] == "0" else self.spell(int(digits))

    def of(self, noun: str) -> str:
        return f"de {noun}"

    def date(self, day: int, month: int, context: Context) -> str:
        return f"{self.spell(day)} de {self.months[month - 1]}"

    def dated(self, date: str, year: int) -> str:
        return f"{date} de {self.year(year)}"

    def time(self, hour: int, minute: int, context: Context) -> str:
        hours = self.counted(hour, self.units["h"])
        return f"{hours} e {self.spell(minute)}" if minute else hours

    def fraction(self, whole: int | None, numerator: int, denominator: int, context: Context) -> str:
        if denominator == 2:
            noun = context.after[0]
            share = "meia" if self._is_feminine(2 if whole else 1, context) else "meio"
            share = share if whole or (noun.isalpha() and noun not in self.function_words) else "um meio"
        elif denominator <= 10 or denominator == 100:
            part = "terço" if denominator == 3 else self.spell(denominator, "ordinal-masculine")
            share = f"{self.spell(numerator)} {part}{'s' * (numerator > 1)}"
        else:
            share = f"{self.spell(numerator)} {self.spell(denominator)} avos"
        return share if whole is None else f"{self.cardinal(whole, context)} e {share}"

    def regnal(self, value: int, queen: bool, context: Context) -> str:
        return self._ordinal(value, queen) if value <= 10 else self.spell(value)

    def word_rules(self) -> list[Rule]:
        return [
            (rf"{START}D\.(?= ([A-Z]{LETTER}+))", lambda match: "Dona" if match[1][-1] == "a" else "Dom"),
            (rf"{START}S\.(?= [A-Z]{LETTER})", lambda _: "São"),
            (rf"{START}R\.(?= (?:d[aeo]s? )?[A-Z]{LETTER})", lambda _: "Rua"),
        ]

    def number_rules(self) -> list[Rule]:
        return [
            (rf"{ALONE}([01]?\d|2[0-4]) ?h ?([0-5]\d)?(?: ?min|m)?{END}", self._hours),
            (rf"{ALONE}(\d{{1,4}})(?:\.?([ºª])(?![CF]\b)|\.([oa°]))(s?)(?!\w)", self._marked_ordinal),
            (rf"{ALONE}(?=0){DAY}(?= de )", lambda match: self.spell(int(match[0]))),
            (r"(?<![\d-])(\d{4})-(\d{3})(?= [A-Z])", lambda match: f"{match[1]}, {match[2]}"),  # a postcode
        ]

    def _hours(self, match: Match) -> str | None:
        ends_range = re.search(r"\d[-–]$", match.string[max(0, match.start() - 2) : match.start()])
        return None if ends_range and not match[2] else self.time(int(match[1]), int(match[2] or 0), Context())

    def _marked_ordinal(self, match: Match) -> str:
        ordinal = self._ordinal(int(match[1]), (match[2] or match[3]) in "ªa")
        return " ".join(word + match[4] for word in ordinal.split())

    def _ordinal(self, value: int, feminine: bool) -> str:
        return self.spell(value, "ordinal-feminine" if feminine else "ordinal-masculine")
