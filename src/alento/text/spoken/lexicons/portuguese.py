"""European Portuguese."""

from alento.text.spoken.lexicon import Cues, Genders, Lexicon
from alento.text.spoken.lexicons.common import CODES, PRODUCTS
from alento.text.spoken.rules import Words, table, words

_MONTHS = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro".split()
_DAYS = "feira, segunda, terça, quarta, quinta, sexta, sábado, domingo"

LEXICON = Lexicon(
    months=_MONTHS,
    short_months={f"{short}.": month for month in _MONTHS for short in (month[:3], month[:3].title())},
    weekdays=table("""
        seg|Seg = segunda; Ter = terça; qua|Qua = quarta; qui|Qui = quinta; sex|Sex = sexta; sáb|Sáb = sábado
        dom|Dom = domingo
    """),
    function_words=words("""
        o a os as um uma eu tu ele ela nós eles elas este esta isto esse essa isso meu minha e ou mas que se quando
        como onde porque não sim de do da dos das em no na nos nas por pelo pela para com sem ao à às aos é são era
        foi está estava há tem mais menos depois antes agora ainda já hoje amanhã ontem cada nunca contra nada apenas
        vamos fica após atrás pois lá cá aqui barra
    """),
    terms=table("""
        decimal = vírgula; dotted|. = ponto; minus|negative = menos; range|ratio = a; becomes = para; between = entre
        or = ou; per|price per|pressure = por; out of = em; step of = de; over = sobre; power = elevado a
        sharp = sustenido; star = asterisco; hash = cardinal; heart = coração; rhesus + = positivo
        rhesus - = negativo; @ = arroba; _ = underscore; - = traço; / = barra; + = mais; & = e; = = igual a
        % = por cento; ° = graus; × = vezes; ÷ = a dividir por; § = parágrafo; ± = mais ou menos; ≈ = cerca de
        ² = ao quadrado; ³ = ao cubo; # = número; < = menos de; > = mais de; ≤ = menor ou igual a
        ≥ = maior ou igual a; ≠ = diferente de; √ = raiz quadrada de; ∞ = infinito; π = pi; ‰ = por mil; ¬ = não
        ✓ = sim; ✗ = não
    """),
    hearts=table("eu = amo; nós = amamos"),
    titles=table("""
        sr.|Sr|SR. = senhor; sra.|sr.ª|srª|Sra|SRA. = senhora; srs. = senhores; sras. = senhoras; dr.|Dr|DR. = doutor
        dra.|dr.ª|drª|Dra|DRA. = doutora; prof.|PROF. = professor; profa.|prof.ª = professora
        eng.|eng.º = engenheiro; eng.ª = engenheira; arq. = arquiteto; enf. = enfermeiro; Sto. = Santo; Sta. = Santa
        Pe. = Padre
    """),
    connectives=table("""
        exmo.|ex.mo = excelentíssimo; exma.|ex.ma = excelentíssima; V. Exa.|V. Ex.ª = Vossa Excelência; av. = avenida
        Lg. = Largo; Pç. = Praça; Trav. = Travessa; p. ex.|por ex. = por exemplo; i. e. = isto é
        aprox. = aproximadamente; tel. = telefone; tlm. = telemóvel; vs.|vs = versus; obs. = observação; séc. = século
        n.º|nº|n°|n.° = número; pág. = página; págs. = páginas
    """),
    abbreviations=table("""
        etc.|etc = et cetera; Lda.|Lda = Limitada; esq. = esquerdo; dto.|dt.º = direito; r/c = rés do chão
        a. C. = antes de Cristo; d. C. = depois de Cristo; máx. = máximo; mín. = mínimo
    """),
    labels=table("p. = página; pp. = páginas; art.|art.º = artigo; cap. = capítulo; vol. = volume; fig. = figura"),
    homographs=words("pe."),
    word_endings=words("de eu ai ca"),
    units=table("""
        % = por cento; ° = grau(s); °C|ºC|° C = grau(s) Celsius; °F|ºF = grau(s) Fahrenheit; km = quilómetro(s)
        m = metro(s); cm = centímetro(s); mm = milímetro(s); µm = micrómetro(s); m²|m2 = metro(s) quadrado(s)
        cm² = centímetro(s) quadrado(s); ha = hectare(s); km² = quilómetro(s) quadrado(s); m³ = metro(s) cúbico(s)
        cm³ = centímetro(s) cúbico(s); t = tonelada(s); kg = quilograma(s); g = grama(s); mg = miligrama(s)
        µg = micrograma(s); l|L = litro(s); dl = decilitro(s); cl = centilitro(s); ml|mL = mililitro(s)
        mmol = milimole(s); h = hora(s); min = minuto(s); s|seg = segundo(s); ms = milissegundo(s)
        kcal = quilocaloria(s); kJ = quilojoule(s); Pa = pascal/pascais; hPa = hectopascal/hectopascais
        kPa = quilopascal/quilopascais; mbar = milibar(es); mmHg = milímetro(s) de mercúrio; W = watt(s)
        kW = quilowatt(s); MW = megawatt(s); Wh = watt(s)-hora; kWh = quilowatt(s)-hora; V = volt(s)
        mA = miliampere(s); mAh = miliampere(s)-hora; Ω = ohm(s); Hz = hertz; kHz = quilohertz; MHz = megahertz
        GHz = gigahertz; dB = decibel/decibéis; kB|KB = quilobyte(s); MB = megabyte(s); GB = gigabyte(s)
        TB = terabyte(s); x = vez(es)
    """),
    unclear_letters=words("k K M"),
    currencies=table("""
        €|EUR = euro(s), cêntimo(s); $|US$|USD = dólar(es), cêntimo(s); A$|AUD = dólar(es) australiano(s), cêntimo(s)
        C$|CAD = dólar(es) canadiano(s), cêntimo(s); £|GBP = libra(s), péni/pence; R$ = real/reais, centavo(s)
        ¥ = iene(s); CHF = franco(s) suíço(s), cêntimo(s); ₹ = rupia(s); ₫ = dong(s); ₩ = won(s); ₽ = rublo(s)
        ₿ = bitcoin(s)
    """),
    scales=table("""
        k|mil = mil; M|milhão|milhões = milhão/milhões; bn|mil milhões = mil milhões; tn = bilião/biliões
    """),
    clock_marks=words("h horas"),
    hours=words("horas hora h"),
    minutes=words("minutos minuto min"),
    kings=words("""
        João Afonso Pedro Manuel Sancho Dinis Fernando Duarte Filipe José Luís Carlos Miguel Henrique Paulo Bento Pio
        Leão Jorge Eduardo Napoleão Inocêncio Gregório Sebastião
    """),
    queens=words("Maria Isabel Catarina Inês Leonor Beatriz Teresa"),
    cues=Cues(
        counted=Words("pessoas, habitantes, visualizações, seguidores, utilizadores, visitantes, clientes, votos"),
        measures=Words("""
            *metros, *gramas, quilos, *litros, litro, passos, segundos, minutos, hora, horas, dias, semanas, meses,
            anos, vezes, euros, dólares, graus, páginas, palavras, chávena*, colher*, comprimido*, mil, milhão, milhões
        """),
        quantity=Words("total, soma, cerca, quase, apenas, custa, preço, vale, igual, ="),
        label=Words("linha, lugar, fila, quarto, sala, porta, autocarro, página, número, cais, piso, passo, mesa"),
        code=Words(f"{CODES}, código, senha, passe, extensão, terminado em, termina em"),
        identifier=Words("número, referência, encomenda, nif, conta, processo"),
        link=Words("é, era, :, é o, terminado em, termina em"),
        call=Words("ligue, liga, ligar, ligue para, ligue para o, liga para o, marque, marque o, telefone, telemóvel"),
        emergency=Words(""),
        version=Words(f"{PRODUCTS}, versão, secção, capítulo, figura, tabela"),
        date=Words(f"dia, {_DAYS}"),
        expiry=Words("validade, válido, válida, expira, até, desde, em"),
        rating=Words("nota, tive, teve, tirei, tirou, estrela*, pontos, valores, dor, dores, teste, exame, dou"),
        step=Words("passo, página, parte, pergunta, semana, episódio"),
        pressure=Words("tensão, pressão, mmhg"),
        share=Words("de, do, da, dos, das"),
        span=Words(f"de, das, aberto, aberta, horário, {_DAYS}"),
        arithmetic=Words("quanto é, quanto dá, calcula, calcule, igual a"),
        ratio=Words("proporção, rácio, escala, dilu*, mistur*, resultado, ganhou, perdeu, venceu, vitória, derrota"),
        verse=Words("salmo, génesis, êxodo, mateus, marcos, lucas, joão, romanos, versículo"),
        clock=Words("às, à, das, pelas, as, são"),
        hour=Words("às, pelas, das"),
        duration=Words("dura, durou, duração, demora, demorou, faltam, restam"),
        brief=Words("temporizador, música, canção, faixa, volta, vídeo"),
        network=Words("rede, sinal, cobertura, telemóvel, internet"),
        key=Words("prima, carreg*, marque, marca, tecla"),
        blood=Words("sangue, sanguíneo"),
        affection=Words("amo, adoro, obrigad*, beij*, saudades"),
        site=Words("site, sítio, visite, link, em"),
        reference=Words("ver, veja, no, na, do, da, e"),
        division=Words("século, séculos, capítulo, parte, ato, volume, tomo, livro, artigo, anexo, salmo, canto"),
        series=Words("fase, tipo, nível, grau, carta"),
        lettered=Words("letra, vitamina, plano, modelo, geração, tamanho, hepatite, raio, raios"),
        king=Words("rei, papa, imperador, sultão, czar, faraó, dom"),
        queen=Words("rainha, imperatriz, dona"),
    ),
)

SET_PHRASES = table("24/7 = vinte e quatro sobre sete; 50/50 = cinquenta cinquenta")
SAINTS = words("João Pedro Paulo Bento Jorge José Miguel Martinho Tomé Vicente Francisco Lourenço Sebastião Marcos")
RANKED = Words("""
    guerra, república, congresso, encontro, festival, liga, divisão, governo, andar, piso, lugar, ano, ciclo, dia,
    aniversário, esquerdo, direito
""")  # after an ordinal that is written as II or 3°
WARMTH = Words("febre, temperatura*, calor, frio, fora, estão, máxima, mínima, forno, negativos, sombra")  # near 25º
PARTS_OF_DAY = Words("da manhã, da tarde, da noite, da madrugada, e meia, em ponto")  # after an hour
ADJECTIVES = words(
    "grande grandes enorme enormes excelente excelentes simples breve breves forte fortes"
)  # either gender
GENDERS = Genders(
    feminine=words("""
        vez mulher colher flor dor cor mão mãe avó fonte ponte parte chave classe frase árvore dose foto moto luz voz
        noz cruz raiz lei rede parede sede tarde fase base nave ave sorte morte carne gente nuvem ordem opinião reunião
        região razão questão união ocasião religião noite lente semente corrente torre ponte frente equipe hipótese tese
        pele catedral capital tribo pá chaminé maré atriz alface couve sandes estante saúde gema goma soma lista revista
        pista vista entrevista
    """),
    masculine=words("""
        dia mapa planeta clima pijama cometa drama guarda atleta poeta coração convite limite leite índice
    """),
    feminine_endings=("a", "ã", "ção", "são", "dade", "tude", "gem", "ice", "ise", "ite", "idão", "ie"),
    masculine_endings=("grama", "ema", "ista", "oma", "ímã"),
)
