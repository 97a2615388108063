"""French, as in France."""

from alento.text.spoken.lexicon import Cues, Genders, Lexicon
from alento.text.spoken.lexicons.common import CODES, PRODUCTS
from alento.text.spoken.rules import Words, table, words

_DAYS = "lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche"

LEXICON = Lexicon(
    months="janvier février mars avril mai juin juillet août septembre octobre novembre décembre".split(),
    short_months=table("""
        janv = janvier; févr|fév = février; avr = avril; juil = juillet; sept. = septembre; oct = octobre
        nov = novembre; déc = décembre
    """),
    weekdays=table("""
        lun|Lun = lundi; mar|Mar = mardi; mer|Mer = mercredi; jeu|Jeu = jeudi; ven|Ven = vendredi; sam|Sam = samedi
        dim|Dim = dimanche
    """),
    function_words=words("""
        le la les l un une des du de d je j tu il elle on nous vous ils elles ce c cet cette ces mon ma mes son sa et
        ou mais que qu qui si quand comme où ne n pas non oui à au aux en dans sur pour par avec sans entre contre
        est sont était a ont y plus moins puis ensuite alors après avant encore chaque ça me te se reste même depuis
        vers sous très toujours jamais
    """),
    terms=table("""
        decimal = virgule; dotted|. = point; minus|negative = moins; range|ratio|becomes = à; between = entre; or = ou
        per|price per = par; out of|step of|over|pressure|/ = sur; power = puissance; sharp|hash = dièse
        star = étoile; heart = cœur; rhesus + = positif; rhesus - = négatif; @ = arobase; _ = tiret bas; - = tiret
        + = plus; & = et; = = égale; % = pour cent; ° = degrés; × = fois; ÷ = divisé par; § = paragraphe
        ± = plus ou moins; ≈ = environ; ² = au carré; ³ = au cube; # = numéro; < = moins de; > = plus de
        ≤ = inférieur ou égal à; ≥ = supérieur ou égal à; ≠ = différent de; √ = racine carrée de; ∞ = infini; π = pi
        ‰ = pour mille; ¬ = non; ✓ = oui; ✗ = non
    """),
    hearts=table("je|on = aime; nous = aimons"),
    titles=table("""
        MM. = messieurs; Mme.|Mme|MME = madame; Mmes = mesdames; Mlle.|Mlle = mademoiselle; Dr.|Dr|DR. = docteur
        Pr.|Pr = professeur; Mgr = monseigneur; St.|St = Saint; Ste.|Ste = Sainte
    """),
    connectives=table("""
        av. = avenue; bd.|bd = boulevard; p. ex.|par ex. = par exemple; c.-à-d.|c-à-d|càd = c'est-à-dire
        env. = environ; cf. = voir; tél. = téléphone; vs.|vs = contre; n°|nº = numéro
    """),
    abbreviations=table("""
        etc.|etc = et cetera; av. J.-C. = avant Jésus-Christ; apr. J.-C. = après Jésus-Christ; Cie = compagnie
        svp|SVP|s.v.p. = s'il vous plaît; stp = s'il te plaît; rdv|RDV = rendez-vous; max. = maximum
    """),
    labels=table("p. = page; pp. = pages; art. = article; chap. = chapitre; vol. = volume; fig. = figure"),
    homographs=words("art. vol."),
    word_endings=words("de ca eu ai net"),
    units=table("""
        % = pour cent; ° = degré(s); °C|° C = degré(s) Celsius; °F = degré(s) Fahrenheit; km = kilomètre(s)
        m = mètre(s); cm = centimètre(s); mm = millimètre(s); µm = micromètre(s); m²|m2 = mètre(s) carré(s)
        cm² = centimètre(s) carré(s); ha = hectare(s); km² = kilomètre(s) carré(s); m³ = mètre(s) cube(s)
        cm³ = centimètre(s) cube(s); t = tonne(s); kg = kilogramme(s); g = gramme(s); mg = milligramme(s)
        µg = microgramme(s); l|L = litre(s); dl = décilitre(s); cl|cL = centilitre(s); ml|mL = millilitre(s)
        mmol = millimole(s); h = heure(s); min|mn = minute(s); s|sec = seconde(s); ms = milliseconde(s)
        kcal = kilocalorie(s); kJ = kilojoule(s); Pa = pascal(s); hPa = hectopascal(s); kPa = kilopascal(s)
        mbar = millibar(s); mmHg = millimètre(s) de mercure; W = watt(s); kW = kilowatt(s); MW = mégawatt(s)
        Wh = wattheure(s); kWh = kilowattheure(s); V = volt(s); mA = milliampère(s); mAh = milliampère(s)-heure(s)
        Ω = ohm(s); Hz = hertz; kHz = kilohertz; MHz = mégahertz; GHz = gigahertz; dB = décibel(s)
        ko|Ko = kilooctet(s); Mo = mégaoctet(s); Go = gigaoctet(s); To = téraoctet(s); x = fois
    """),
    unclear_letters=words("k K M"),
    currencies=table("""
        €|EUR = euro(s), centime(s); $|US$|USD = dollar(s), cent(s); A$|AUD = dollar(s) australien(s), cent(s)
        C$|CAD = dollar(s) canadien(s), cent(s); £|GBP = livre(s), penny/pence; ¥ = yen(s)
        CHF = franc(s) suisse(s), centime(s); ₹ = roupie(s); R$ = réal/réaux; ₫ = dong(s); ₩ = won(s)
        ₽ = rouble(s); ₿ = bitcoin(s)
    """),
    scales=table("""
        k|mille = mille; M|million|millions = million(s); bn|Md|Mds|milliard|milliards = milliard(s); tn = billion(s)
    """),
    clock_marks=words("h heures"),
    hours=words("heures heure h"),
    minutes=words("minutes minute min mn"),
    kings=words("""
        Louis Henri Charles François Philippe Napoléon Jean Paul Benoît Pie Léon Albert Georges Édouard Ramsès Nicolas
        Guillaume Léopold
    """),
    queens=words("Élisabeth Elisabeth Elizabeth Catherine Marie Isabelle"),
    cues=Cues(
        counted=Words("personnes, habitants, vues, abonnés, utilisateurs, visiteurs, clients, voix, emplois"),
        measures=Words("""
            *mètres, *grammes, kilos, *litres, litre, secondes, minutes, heure, heures, jours, semaines, mois, ans,
            années, fois, euros, dollars, degrés, pages, mots, tasse*, cuillère*, comprimé*, million*, milliard*
        """),
        quantity=Words("total, somme, environ, près, presque, seulement, coûte, prix, vaut, nombre, égale, ="),
        label=Words("quai, voie, place, rang, chambre, salle, ligne, bus, porte, page, numéro, étape, siège, zone"),
        code=Words(f"{CODES}, mot de passe, code, digicode, terminant par"),
        identifier=Words("numéro, référence, commande, identifiant, dossier, compte"),
        link=Words("est, était, :, est le, terminant par"),
        call=Words("appelez le, appelle le, appeler le, composez le, compose le, fais le, téléphone, fax"),
        emergency=Words(""),
        version=Words(f"{PRODUCTS}, version, section, chapitre, figure, tableau"),
        date=Words(f"le, du, au, {_DAYS}"),
        expiry=Words("expire, expiration, valable, jusqu, depuis, en"),
        rating=Words("note, noté, notée, eu, obtenu, étoile*, points, douleur, score, moyenne, donne"),
        step=Words("étape, page, partie, question, jour, semaine, épisode"),
        pressure=Words("tension, pression, mmhg"),
        share=Words("de, des, du, d"),
        span=Words(f"de, du, ouvert, ouverte, horaires, {_DAYS}"),
        arithmetic=Words("combien font, combien fait, calcule, calculez, égale"),
        ratio=Words("rapport, ratio, échelle, dilu*, mélang*, score, gagné, perdu, battu, victoire, défaite"),
        verse=Words("psaume, genèse, exode, matthieu, luc, jean, romains, verset, sourate"),
        clock=Words("à, vers, dès, avant, après, depuis, il est"),
        hour=Words("vers, dès, il est"),
        duration=Words("dure, duré, durée, dura, reste, restant*"),
        brief=Words("minuteur, chanson, morceau, clip, tour, vidéo"),
        network=Words("réseau, signal, forfait, téléphone, internet, capte*"),
        key=Words("appu*, tape*, compose*, touche"),
        blood=Words("sang, sanguin, rhésus"),
        affection=Words("aime, merci, bisou*, manques, toi"),
        site=Words("site, visitez, lien, sur"),
        reference=Words("voir, selon, dans, et"),
        division=Words("chapitre, partie, acte, scène, tome, volume, livre, article, annexe, titre, psaume"),
        series=Words("phase, type, niveau, stade, lettre"),
        lettered=Words("lettre, vitamine, plan, modèle, génération, taille, hépatite, rayons"),
        king=Words("roi, pape, empereur, sultan, tsar, pharaon"),
        queen=Words("reine, impératrice"),
    ),
)

SET_PHRASES = table("""
    24h/24|24 h/24|24/24 = vingt-quatre heures sur vingt-quatre; 7j/7|7 j/7 = sept jours sur sept
    50/50 = cinquante cinquante
""")
RANKED = Words("siècle*, étage, arrondissement, fois, édition, place, rang, année, anniversaire")  # after 3° for 3e
ADJECTIVES = words(
    "autre autres même jeune jeunes simple unique large rare pauvre propre énorme seule"
)  # of either gender
GENDERS = Genders(
    feminine=words("""
        fois nuit main clé clef dent fleur couleur douleur erreur valeur odeur peur sœur voix noix croix part mer peau
        eau chanson boisson leçon façon prison souris loi fin forêt photo radio moto vidéo page image plage cage crème
        table histoire armoire victoire poire boucle pilule gélule capsule cellule formule virgule boule ampoule poule
        règle liste piste paire affaire actrice épice
    """),
    masculine=words("""
        livre verre homme membre élève groupe arbre exemple nombre dimanche pouce mile centime musée lycée été côté pâté
        comité comté père frère prince titre chapitre centre ordre timbre sucre litre cadre chiffre cube tube code mode
        monde texte poste reste geste compte disque risque masque casque chèque rêve fleuve signe modèle rôle domaine
        immeuble volume légume costume régime crime terme site adulte malade kilo hectare incendie parapluie gîte
        magazine pique stade lustre coffre autre
    """),
    feminine_endings=("e", "tion", "sion", "xion", "té", "tié", "aison"),
    masculine_endings=(
        *("age", "ège", "ème", "isme", "iste", "aire", "oire", "mètre", "gramme", "litre", "phone"),
        *("scope", "ice", "cle", "acte", "ble", "ule", "ome", "ôme", "âtre", "istre", "estre"),
        *("gle",),
    ),
)
