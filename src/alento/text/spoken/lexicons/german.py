"""German."""

from alento.text.spoken.lexicon import Cues, Lexicon
from alento.text.spoken.lexicons.common import CODES, PRODUCTS
from alento.text.spoken.rules import Words, table, words

_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember".split()
_DAYS = "montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag"

LEXICON = Lexicon(
    months=_MONTHS,
    short_months={month[:3]: month for month in _MONTHS if len(month) > 4} | {"Sept": "September"},
    weekdays=table(
        "Mo = Montag; Di = Dienstag; Mi = Mittwoch; Do = Donnerstag; Fr = Freitag; Sa = Samstag; So = Sonntag"
    ),
    function_words=words("""
        der die das den dem des ein eine einen ich du er sie es wir ihr man mein meine sein seine dieser diese und
        oder aber dass wenn weil als wie was wer wo warum nicht ja nein in im an am auf mit von vom zu zum für bei
        nach vor aus um bis seit ist sind war hat haben wird dann danach da dort hier so auch noch nur jetzt heute
        bitte doch also alle leider außerdem deshalb
    """),
    terms=table("""
        decimal = Komma; dotted|. = Punkt; minus|negative = minus; range = bis; ratio|pressure = zu; becomes = auf
        between = zwischen; or = oder; per|price per = pro; out of|step of = von; over = durch; power = hoch
        sharp = sharp; star = Stern; hash = Raute; heart = Herz; rhesus + = positiv; rhesus - = negativ
        @ = at; _ = Unterstrich; - = Strich; / = Schrägstrich; + = plus; & = und; = = gleich; % = Prozent; ° = Grad
        × = mal; ÷ = geteilt durch; § = Paragraf; ± = plus minus; ≈ = etwa; ² = hoch zwei; ³ = hoch drei; # = Nummer
        < = weniger als; > = mehr als; ≤ = kleiner oder gleich; ≥ = größer oder gleich; ≠ = ungleich
        √ = Wurzel aus; ∞ = unendlich; π = Pi; ‰ = Promille; ¬ = nicht
        ✓ = ja; ✗ = nein
    """),
    hearts=table("ich = liebe; wir = lieben"),
    titles=table("Dr.|DR. = Doktor; Prof.|PROF. = Professor; Hr. = Herr; Hrn. = Herrn; St. = Sankt; Fr. = Frau"),
    connectives=table("""
        z. B. = zum Beispiel; d. h. = das heißt; u. a. = unter anderem; z. T. = zum Teil; u. U. = unter Umständen
        v. a. = vor allem; i. d. R. = in der Regel; ca.|ca = circa; bzw. = beziehungsweise; ggf. = gegebenenfalls
        evtl. = eventuell; inkl. = inklusive; exkl. = exklusive; zzgl. = zuzüglich; vgl. = vergleiche
        bspw. = beispielsweise; bzgl. = bezüglich; mind. = mindestens; max. = maximal; geb. = geboren
        Tel. = Telefon; Nr. = Nummer; vs.|vs = gegen
    """),
    abbreviations=table("""
        usw.|u. s. w. = und so weiter; etc. = et cetera; o. Ä. = oder Ähnliches; v. Chr. = vor Christus
        n. Chr. = nach Christus; Str. = Straße; MwSt. = Mehrwertsteuer; Hbf.|Hbf = Hauptbahnhof; Jh. = Jahrhundert
        tägl. = täglich
    """),
    labels=table("""
        S. = Seite; Abs. = Absatz; Art. = Artikel; Kap. = Kapitel; Bd. = Band; Abb. = Abbildung; Abt. = Abteilung
    """),
    homographs=words("st. fr. art. abt. kap."),
    word_endings=words(""),
    units=table("""
        % = Prozent; ° = Grad; °C|° C = Grad Celsius; °F = Grad Fahrenheit; km = Kilometer; m = Meter
        cm = Zentimeter; mm = Millimeter; µm = Mikrometer; m²|m2|qm = Quadratmeter; cm² = Quadratzentimeter
        km² = Quadratkilometer; m³ = Kubikmeter; cm³ = Kubikzentimeter; ha = Hektar; t = Tonne(n); kg = Kilogramm
        g = Gramm; mg = Milligramm; µg = Mikrogramm; l|L = Liter; dl = Deziliter; cl = Zentiliter; ml = Milliliter
        mmol = Millimol; h|Std.|Std = Stunde(n); min|Min.|Min|min. = Minute(n); s|Sek.|Sek = Sekunde(n)
        ms = Millisekunde(n); kcal = Kilokalorie(n); kJ = Kilojoule; Pa = Pascal; hPa = Hektopascal
        kPa = Kilopascal; mbar = Millibar; mmHg = Millimeter Quecksilbersäule; W = Watt; kW = Kilowatt
        MW = Megawatt; Wh = Wattstunde(n); kWh = Kilowattstunde(n); V = Volt; mA = Milliampere
        mAh = Milliamperestunde(n); Ω = Ohm; Hz = Hertz; kHz = Kilohertz; MHz = Megahertz; GHz = Gigahertz
        dB = Dezibel; kB|KB = Kilobyte; MB = Megabyte; GB = Gigabyte; TB = Terabyte; EL = Esslöffel
        TL = Teelöffel; Stk.|Stk = Stück; ct|Ct. = Cent
    """),
    unclear_letters=words("k K M"),
    currencies=table("""
        €|EUR|Euro = Euro, Cent; $|US$|USD = Dollar, Cent; A$|AUD = australische Dollar, Cent
        C$|CAD = kanadische Dollar, Cent; £|GBP = Pfund, Penny/Pence; ¥ = Yen; CHF = Franken, Rappen; ₹ = Rupie(n)
        R$ = Real; ₫ = Dong; ₩ = Won; ₽ = Rubel; ₿ = Bitcoin
    """),
    scales=table("""
        k|Tsd. = tausend; M|Mio.|Mio|Million|Millionen = Million(en); bn|Mrd.|Mrd|Milliarde|Milliarden = Milliarde(n)
        tn|Billion|Billionen = Billion(en)
    """),
    clock_marks=words("Uhr h"),
    hours=words("Stunden Stunde Std. Std h"),
    minutes=words("Minuten Minute Min. Min min"),
    kings=words("""
        Ludwig Friedrich Wilhelm Heinrich Karl Otto Franz Joseph Konrad Maximilian Johannes Paul Benedikt Pius Leo
        Georg Charles Napoleon Ramses Philipp Leopold Peter Nikolaus Alexander Gregor
    """),
    queens=words("Elisabeth Elizabeth Katharina Maria"),
    cues=Cues(
        counted=Words("""
            menschen, leute, personen, einwohner*, gäste, besucher*, nutzer*, aufrufe, follower, kunden, fans, stimmen,
            kinder*, männer*, frauen, soldaten, zuschauer*, mitarbeiter*
        """),
        measures=Words("""
            *meter, *metern, *gramm, kilo, *liter, tonnen, schritte*, sekunden, minuten, stunde, stunden, tage*, wochen,
            monate*, jahre, jahren, mal, prozent, grad, dollar, cent, punkte*, seiten, wörter*, stück, kalorien,
            tasse*, *löffel, tablette*, million*, milliarde*
        """),
        quantity=Words("""
            summe, insgesamt, etwa, rund, circa, fast, knapp, nur, als, beträgt, macht, kostet, ergibt, anzahl,
            gleich, =
        """),
        label=Words("""
            gleis, platz, reihe, zimmer, raum, linie, bus, tor, gate, seite, nummer, station, stufe, zeile, punkt,
            frage, tisch, haus, saal, kanal, absatz, schritt
        """),
        code=Words(f"{CODES}, *code, tan, passwort, kennwort, geheimzahl, postleitzahl, plz, durchwahl, endziffern"),
        identifier=Words("*nummer, *kennung, aktenzeichen"),
        link=Words("ist, war, lautet, lautete, :"),
        call=Words("ruf, rufe, rufen, ruf die, ruf den, rufe die, rufen sie die, wähle*, wähl, telefon, *notruf, fax"),
        emergency=Words("110, 112, 116117"),
        version=Words(f"{PRODUCTS}, version, update, abschnitt, kapitel, abbildung, tabelle"),
        year=Words("jahr, jahre, jahres, seit, anno, ende, anfang, mitte, sommer, winter, herbst, frühjahr"),
        date=Words(f"am, vom, ab dem, bis zum, {_DAYS}"),
        expiry=Words("gültig, bis, seit, ab, läuft, haltbar"),
        rating=Words("stern*, punkte*, bewert*, note, schmerz*, test, richtig, gebe"),
        step=Words("schritt, seite, teil, frage, folie, tag, woche, runde, folge"),
        pressure=Words("*druck, mmhg"),
        share=Words("der, des, von, davon, aller"),
        span=Words(f"von, vom, geöffnet, *zeiten, {_DAYS}"),
        arithmetic=Words("was ist, viel ist, berechne, rechne, gleich"),
        ratio=Words("""
            *verhältnis, *maßstab, verdünn*, misch*, endete, gewann*, gewonnen, verlor*, siegte*, *sieg, unterlag*,
            *ergebnis, *stand, steht, führt*, unentschieden
        """),
        verse=Words("psalm, mose, jesaja, matthäus, markus, lukas, johannes, römer, korinther, vers, sure"),
        clock=Words("um, ab, gegen, bis, seit"),
        hour=Words("um, ab, gegen, bis"),
        duration=Words("dauert*, dauer, lang, verbleib*, brauchte*, *zeit von"),
        brief=Words("timer, lied, song, clip, runde, video"),
        network=Words("*netz, empfang, signal, handy, internet"),
        key=Words("drück*, wähl*, taste"),
        blood=Words("blut*, rhesus*"),
        affection=Words("lieb*, danke, vermisse, kuss, dich"),
        site=Words(""),
        reference=Words("siehe, in, nach, gemäß, laut, und, vergleiche"),
        division=Words("kapitel, teil, akt, szene, band, buch, artikel, anhang, psalm"),
        series=Words("phase, typ, stufe, klasse, stadium, brief"),
        lettered=Words("buchstabe, buchstaben, vitamin, plan, modell, generation, größe, hepatitis"),
        king=Words("könig, königs, kaiser, kaisers, papst*, zar, zaren, sultan, herzog, pharao"),
        queen=Words("königin, kaiserin, zarin, herzogin"),
    ),
)

# Nouns that an ordinal often stands before, so that "3. Stock" is no item of a list.
RANKED = words("""
    Stock Etage Platz Mal Klasse Jahrhundert Jahrhunderts Geburtstag Liga Auflage Kapitel Teil Akt Versuch Advent
    Weltkrieg Runde Reihe
""")
SAINTS = words("Anton Florian Gallen Georg Johann Martin Michael Moritz Nikolaus Paul Peter Pölten Stephan")
# The longest ending that matches decides, so that compounds follow their last part.
FEMININE_ENDINGS = words("""
    e ung heit keit schaft ion tät ik ur enz anz erin uhr nacht zeit zahl stadt hand frau person mutter tochter
    schwester tür bank fahrt arbeit antwort wand welt gabel kartoffel zwiebel tafel schachtel kapsel nummer mark wahl
    art schicht tat kraft wurst nuss milch million regel insel schüssel nachricht kuh maus erei partei datei polizei
""")
NEUTER_ENDINGS = words("""
    chen lein ment um gramm kilo jahr mal kind haus buch glas stück prozent pfund bett zimmer fenster auto brot bier
    wort bild spiel land tor paar ticket paket kapitel jahrhundert viertel drittel auge ende gebäude byte watt volt
    hertz problem semester quartal blatt kissen tuch heft foto hotel mädchen grad geschoss rad ziel dutzend lied tier
    konzert gesetz ei
""")
MASCULINE_ENDINGS = words("name käse junge kunde kollege kaffee tee see kuchen baum raum traum monat start motor")
