"""English."""

from alento.text.spoken.lexicon import Cues, Lexicon
from alento.text.spoken.lexicons.common import CODES, PRODUCTS
from alento.text.spoken.rules import Words, table, words

_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "monday, tuesday, wednesday, thursday, friday, saturday, sunday"

LEXICON = Lexicon(
    months=_MONTHS,
    short_months={month[:3]: month for month in _MONTHS if len(month) > 3} | {"Sept": "September"},
    weekdays=table("""
        Mon = Monday; Tue|Tues = Tuesday; Wed = Wednesday; Thu|Thur|Thurs = Thursday; Fri = Friday; Sat = Saturday
        Sun = Sunday
    """),
    function_words=words("""
        a an the this that these those i you he she it we they my your his her its our their me him them us and or but
        so if then than because unless when what who how why where there here is are am was were be has have had does
        do did will would can could should not no yes of to in on at by for from with as about after before between
        over under into until plus minus now please pls thanks also however today tonight tomorrow yesterday always
        sometimes perhaps let ago away back again each per
    """),
    terms=table("""
        decimal|dotted = point; minus|negative = minus; range|ratio|becomes = to; between = between; or = or
        per|price per = per; out of = out of; step of = of; over|pressure = over; power = to the power of
        sharp = sharp; star = star; hash = hash; heart = heart; rhesus + = positive; rhesus - = negative
        . = dot; @ = at; _ = underscore; - = dash; / = slash; + = plus; & = and; = = equals; % = percent; ° = degrees
        × = times; ÷ = divided by; § = section; ± = plus or minus; ≈ = about; ² = squared; ³ = cubed; # = number
        < = less than; > = more than; ≤ = less than or equal to; ≥ = greater than or equal to; ≠ = not equal to
        √ = the square root of; ∞ = infinity; π = pi; ‰ = per thousand; ¬ = not
        ✓ = yes; ✗ = no
    """),
    hearts=table("i|we = love"),
    titles=table("""
        Mr.|Mr|MR. = Mister; Mrs.|Mrs|MRS. = Missus; Ms.|Ms = Miz; Dr.|Dr|DR. = Doctor; Prof.|PROF. = Professor
        Rev. = Reverend; Capt.|CAPT. = Captain; Gen. = General; Lt. = Lieutenant; Col. = Colonel; Sgt. = Sergeant
        Gov. = Governor; Sen. = Senator; Mt. = Mount; Ft. = Fort
    """),
    connectives=table("""
        vs.|vs = versus; e.g.|e. g. = for example; i.e.|i. e. = that is; approx.|approx = approximately; cf. = compare
        incl. = including; excl. = excluding; w/o = without; tel. = telephone
    """),
    abbreviations=table("""
        etc.|etc = et cetera; Jr.|Jr = Junior; Sr. = Senior; Ave. = Avenue; Rd.|Rd = Road; Blvd.|Blvd = Boulevard
        Ln. = Lane; dept. = department; Inc. = Incorporated; Ltd.|Ltd = Limited; Co. = Company; Corp. = Corporation
        Bros. = Brothers; misc. = miscellaneous; appt. = appointment; Ph.D. = P H D; Mon. = Monday
        Tue.|Tues. = Tuesday; Wed. = Wednesday; Thu.|Thurs. = Thursday; Fri. = Friday
    """),
    labels=table("""
        nos. = numbers; p. = page; pp. = pages; vol. = volume; fig. = figure; ch. = chapter; ext. = extension
        art. = article; ca. = circa; max. = maximum; apt. = apartment
    """),
    homographs=words("rev. gen. col. sen. ft. fig. art. apt."),
    word_endings=words("be at us net app info"),
    units=table("""
        % = percent; ° = degree(s); °C|° C = degree(s) Celsius; °F|° F = degree(s) Fahrenheit; ¢ = cent(s)
        km|kms|KM = kilometer(s); m = meter(s); cm = centimeter(s); mm = millimeter(s); µm = micrometer(s)
        nm = nanometer(s); mi = mile(s); yd = yard(s); ft|ft. = foot/feet; m²|m2|sq m = square meter(s)
        cm² = square centimeter(s); km² = square kilometer(s); m³ = cubic meter(s); cm³ = cubic centimeter(s)
        sq ft|ft² = square foot/square feet; ha = hectare(s); kg|kgs|KG|Kg = kilogram(s); g = gram(s); mg = milligram(s)
        µg|mcg = microgram(s); lb|lbs|lb.|lbs. = pound(s); oz|oz. = ounce(s); fl oz = fluid ounce(s); l|L = liter(s)
        ml|mL = milliliter(s); cl = centiliter(s); dl|dL = deciliter(s); gal = gallon(s); tsp = teaspoon(s)
        tbsp = tablespoon(s); mmol = millimole(s); IU = international unit(s); h|hr|hrs = hour(s)
        min|mins|min. = minute(s); s|sec|secs = second(s); ms = millisecond(s); yr|yrs = year(s); wk|wks = week(s)
        mo|mos = month(s); km³ = cubic kilometer(s)
        mph = mile(s) per hour; kph = kilometer(s) per hour; mpg = mile(s) per gallon; bpm = beat(s) per minute
        rpm = revolution(s) per minute; fps = frame(s) per second; mmHg = millimeter(s) of mercury; Pa = pascal(s)
        hPa = hectopascal(s); kPa = kilopascal(s); mbar = millibar(s); psi = P S I; kcal = kilocalorie(s)
        kJ = kilojoule(s); W = watt(s); kW = kilowatt(s); MW = megawatt(s); GW = gigawatt(s); Wh = watt hour(s)
        kWh = kilowatt hour(s); V = volt(s); kV = kilovolt(s); mA = milliamp(s); mAh = milliamp hour(s); Ω = ohm(s)
        dB = decibel(s); Hz = hertz; kHz = kilohertz; MHz = megahertz; GHz = gigahertz; kB|KB = kilobyte(s)
        MB = megabyte(s); GB = gigabyte(s); TB = terabyte(s); kbps = kilobit(s) per second
        Mbps|mbps = megabit(s) per second; Gbps = gigabit(s) per second; x = times
    """),
    unclear_letters=words("k K m M s"),
    currencies=table("""
        $|US$|USD = dollar(s), cent(s); A$|AU$|AUD = Australian dollar(s), cent(s)
        C$|CA$|CAD = Canadian dollar(s), cent(s); NZ$|NZD = New Zealand dollar(s), cent(s)
        HK$|HKD = Hong Kong dollar(s), cent(s); S$|SGD = Singapore dollar(s), cent(s); €|EUR = euro(s), cent(s)
        £|GBP = pound(s), penny/pence; ¥|JPY = yen; CHF = Swiss franc(s), centime(s); ₹|INR = rupee(s)
        R$ = real/reais, centavo(s); ₫|VND = dong; ₩ = won; ₽ = ruble(s); ₿ = bitcoin
    """),
    scales=table("""
        k|thousand = thousand; M|mn|million = million; bn|billion = billion; tn|trillion = trillion
    """),
    clock_marks=frozenset({"o'clock", "h", "hrs"}),
    hours=words("hours hour hrs h"),
    minutes=words("minutes minute mins min"),
    kings=words("""
        Henry Edward George Charles William James Richard John Louis Philip Peter Paul Pius Leo Benedict Gregory
        Francis Alexander Nicholas Frederick Napoleon Ramses Felipe Wilhelm Ivan Mehmed Darius Constantine
    """),
    queens=words("Elizabeth Mary Catherine Isabella Cleopatra Margaret Margrethe"),
    cues=Cues(
        counted=Words("""
            people, men, women, children, staff, fish, sheep, residents, inhabitants, users, views, viewers, followers,
            subscribers, downloads, copies, customers, visitors, voters, votes, jobs, workers, homes, households, likes
        """),
        measures=Words("""
            steps, feet, foot, inch, inches, yards, miles, meters, metres, kilometers, kilometres, pounds, ounces,
            grams, kilos, tons, cup, cups, teaspoon*, tablespoon*, pint*, liters, litres, gallons, calories, seconds,
            minutes, hour, hours, days, weeks, months, years, times, dollars, euros, cents, bucks, percent, degrees,
            points, words, pages, units, turns, tablet*, pill*, thousand, million, billion
        """),
        quantity=Words("""
            total, sum, about, approximately, roughly, nearly, almost, only, than, population, score, count, costs,
            cost, price, priced, valued, trading, closed, balance, answer, number of, average, ph, level, equals, =
        """),
        label=Words("seat, row, room, gate, flat, apartment, platform, bus, route, line, exit, class, size, number"),
        code=Words(f"{CODES}, code, passcode, password, zip, postcode, extension, ending in, ends in"),
        identifier=Words("number, id, reference, order, account, booking, confirmation, tracking, ticket, serial"),
        link=Words("is, was, :, #, ending in, ends in"),
        call=Words("""
            call, called, calling, dial, dialed, dialled, ring, phone, telephone, text, fax, me on, me at, us on, us at,
            operator, dispatcher, emergency, ambulance
        """),
        emergency=Words("911, 999, 112, 111, 988"),
        version=Words(f"{PRODUCTS}, version, release, update, section, chapter, figure, table"),
        year=Words("""
            in, since, year, circa, around, until, till, by, from, of, before, after, during, between, early, late, the,
            copyright, born, died, established, ad
        """),
        date=Words(f"on, due, dated, from, until, till, by, since, before, after, born, {_DAYS}"),
        expiry=Words("expires, expired, expiry, exp, valid, until, since, from, in, through, thru, due"),
        rating=Words("""
            star, stars, score, scored, scores, rate, rated, rating, give it, gave it, got, marks, quiz, test, exam,
            grade, pain, correct, review, solid
        """),
        step=Words("step, page, part, question, slide, day, week, round, episode, lap, attempt"),
        pressure=Words("pressure, bp, mmhg"),
        share=Words("of"),
        span=Words(f"from, open, opens, hours, work, works, working, {_DAYS}"),
        arithmetic=Words("what is, what ' s, calculate, compute, solve, equals"),
        ratio=Words("ratio, mix, mixed, dilute*, scale, odds, score, won, lost, beat, win, defeat, victory"),
        verse=Words("""
            psalm, psalms, genesis, exodus, leviticus, deuteronomy, proverbs, isaiah, matthew, luke, john, acts, romans,
            corinthians, revelation, verse, surah
        """),
        clock=Words("at, until, till, by, before, after, from, since"),
        hour=Words("at, until, till"),
        duration=Words("took, takes, lasted, lasts, long, remaining, elapsed, duration, runtime"),
        brief=Words("timer, song, track, clip, lap, video"),
        network=Words("signal, network, coverage, phone, internet, connection, data, router, mast"),
        key=Words("press, pressed, dial, dialed, dialled, hit, enter, call"),
        blood=Words("blood, donor, rhesus"),
        affection=Words("love, thanks, thank, miss, hugs, xoxo, goodnight, bye, you"),
        site=Words("visit, site, website, link, url, go to, browse, download"),
        reference=Words("see, in, per, under, of, to, at, and, from, compare"),
        division=Words("""
            chapter, act, scene, book, volume, article, part, canto, psalm, sonnet, appendix, episode, bowl, olympiad
        """),
        series=Words("section, phase, stage, type, class, level, war, grade, letter, title, schedule, mark"),
        lettered=Words("letter, vitamin, plan, model, generation, gen, size, hepatitis, option, malcolm"),
        king=Words("king, pope, emperor, sultan, tsar, czar, pharaoh, prince, kaiser, shah"),
        queen=Words("queen, empress"),
    ),
)

SET_PHRASES = table("24/7 = twenty-four seven; 50/50 = fifty fifty; 20/20 = twenty twenty; 9/11 = nine eleven")
COMPASS = table("NE = northeast; NW = northwest; SE = southeast; SW = southwest")
WEATHER = Words("wind, winds, gust*, breeze, heading, bearing, swell")
US_STATES = words("""
    AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK OR
    PA RI SC SD TN TX UT VT VA WA WV WI WY
""")
SAINTS = words("""
    Albans Andrew Andrews Anne Anthony Augustine Catherine Clair Croix David Denis Francis George Helena Helens Ives
    James John Johns Joseph Jude Kitts Laurent Lawrence Louis Lucia Luke Mark Martin Mary Michael Moritz Nicholas
    Pancras Patrick Paul Peter Petersburg Stephen Thomas Tropez Valentine Vincent
""")
GIVEN_NAMES = LEXICON.kings | words("""
    Albert Andrew Arthur Benjamin Daniel David Donald Frank Harold Harry Howard Joseph Kenneth Martin Michael Robert
    Samuel Stephen Thomas Walter
""")
NOT_AFTER_PRONOUN = Words("of, against, at, in, from, by, with, is, has, ruled, reigned, ' s")  # so I is a numeral
NUMBERED_THINGS = Words("order, item, serial, phone, account, invoice, ticket, model, part, policy, case, page")
SAYING = Words("said, say, says, answer is, answer was, answered, replied, oh")  # before the word no
LENGTH = Words("long, tall, high, wide, deep, away, ahead, length, height, depth, race, sprint, swim, ran, cable, ×")
WAITING = Words("in, for, after, every, wait, took, takes, within, about, under, timeout, left, remaining, delay")
DETERMINERS = Words("""
    a, an, the, this, my, your, his, its, our, their, first, second, third, last, next, another, every, one, two, three,
    four, five, six, several, few, many
""")
