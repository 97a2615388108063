"""The words and spellings that show a text's language. The lists are model-written, from everyday conversation.

A word may stand in several lists. One that English also has must be in the English list, or it would send a short
English reply to another language's voice.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    words: str  # any one of which can show the language
    particles: str  # short words that also turn up in names and in other languages, and so count for less
    spelling: str  # a pattern that hints at the language, in a word that no list has


_ENGLISH = Vocabulary(
    words="""
        the this that these those i you he she it we they me him them us my your his her its our their mine yours
        and or but so if then than because when what who how why where which there here is are am was were be been
        has have had does do did will would can could should may might must shall not no yes of to in on at by for
        from with about after before now please also however today let up down out off over under into back away
        again just very much many some any all more most less only too still yet already never always maybe soon
        later once one two three four five six seven eight nine ten first last next other same each every both
        thanks thank hello hi hey bye goodbye sorry okay yeah yep nope sure fine good great nice bad right wrong well
        need want like love know think get got go goes went gone come came see saw look say said tell told ask give
        take make made put keep call help wait stop start open close turn bring find feel meet met eat drink sleep
        sit stand read write send use try work play pay buy leave stay move hear talk speak hurt hurts miss mean
        time day night week year morning evening tomorrow yesterday tonight home house room door window bed water
        food tea coffee milk lunch dinner breakfast phone doctor nurse friend people way new old big little hot cold
        tired hungry happy ready done enough everyone someone anyone nobody mum mom dad name says ran sang
    """
    # Words of the other lists that English has too, or has borrowed.
    """
        die hat man war was den bin gut bald fast hell tag kind hand arm warm bad rot tot lass muss toll gift brief
        dank sag mag hast hole hunger moment minute minutes problem super prima
        pain pour comment car son ton ma par main mal lit chat encore plus sale dire bout pas fin four sans chance
        pardon question table place train bus attend content grand petit voyage madame monsieur route rose cent
        chose accord belle beau bravo aide attends petite temps tout manger nom dis mon sous
        oi tens boa sim favor era ate tempo logo pare sei vim pose nada real
        café cafe déjà vu résumé fiancé fiancée touché cliché naïve crème brûlée purée sauté entrée décor façade
        carte bon appétit über genre menu rendez née
    """,
    particles="a an as",
    spelling=r"^(?:th|wh)[a-z]*$|^[a-z]+(?:ing|ght|ly|ed|ould|ness|ful|ay|ow)$|'(?:t|s|d|m|ll|re|ve)$",
)

_PORTUGUESE = Vocabulary(
    words="""
        eu ele ela nós eles elas você vocês isto isso aquilo este esta esse essa meu minha meus minhas teu tua seu
        sua nosso nossa mim comigo contigo lhe uma umas uns não sim quando como onde porque porquê quem qual quanto
        quantos quê por pelo pela sem até desde sobre entre mais menos muito muita muitos pouco tudo todo toda todos
        nada algo alguém ninguém alguma algum outro outra cada depois antes agora ainda já hoje ontem amanhã sempre
        nunca logo cedo tarde aqui aí lá cá também só bem mal assim então talvez apenas claro certo pronto
        sou és somos era foi fui ser estou está estás estamos estão estava estar tá tô tenho tens tem temos têm tinha
        ter há vou vai vais vamos vão ir vem venha quero quer queres queria posso pode podes podia poderia preciso
        precisa sei sabe sabes faz faço fazer fez dá dar diz dizer disse ver vejo acho gosto gosta gostaria sinto
        fala falar falo fica ficar comer beber dormir ajuda ajudar ajude espera espere abre abra fecha feche liga
        ligar chama chamo deixa deixe traz dói custa entendi percebi entendo esqueci chega chegou volto amo pare
        olá oi tchau adeus obrigado obrigada desculpa desculpe licença favor parabéns socorro beleza combinado
        bom boa boas ótimo melhor cansado cansada frio quente fome sede sono dor feliz devagar dia dias noite manhã
        hora horas tempo semana mês ano anos vez coisa casa cama quarto porta janela água comida leite chá pão café
        pois exatamente perfeito verdade nem saudade saudades beijo beijos beijinhos abraço luz cuidado
        almoço jantar médico remédio mãe pai filho filha amigo amiga gente senhor senhora nome dois duas três
    """,
    particles="""
        o a os as um e é ou mas que se de do da dos das em no na nos nas com para pra ao à às aos tu me te são
        ali
    """,
    spelling=r"[ãõ]|[áíóú]|ç[ao]|[ln]h[aeiou]|(?:dade|dades|mos|ou|ado|ada|ido|ida|ando|endo|eiro|eira|ei)$",
)

_FRENCH = Vocabulary(
    words="""
        je j' il elle nous vous ils elles moi toi lui eux c' ça cela ceci cet cette ces mon mes tes ses notre votre
        nos vos leur une n' qu' m' t' s' pas non oui ouais quoi qui quand comment comme où pourquoi combien quel
        quelle dans sur sous pour avec sans chez entre contre depuis vers mais donc parce puis ensuite alors après
        avant encore déjà toujours jamais souvent bientôt maintenant aujourd' hui demain hier ici là très trop assez
        peu beaucoup plus moins bien mal mieux aussi tout tous toute rien personne quelque chose chaque même autre
        vraiment peut suis est sommes êtes sont était été être sera ai avons avez ont avait avoir vais vas allons
        allez vont aller veux veut voulez voudrais peux pouvez pourrais dois doit faut fais fait faites faire sais
        sait dis dit dire vois voir viens vient venez prends prendre donne aime pense crois comprends compris parle
        parler manger boire dormir aide aider aidez attends attendez arrête ouvre ferme appelle laisse reste coûte
        bonjour bonsoir salut merci revoir voilà voici plaît désolé désolée pardon excusez accord bravo secours
        bon bonne beau belle petit petite fatigué fatiguée froid chaud faim soif besoin envie sûr prêt parfait vite
        jour journée nuit soir soirée matin heure heures temps semaine fois maison chambre porte fenêtre lit eau thé
        joyeux anniversaire volontiers doucement lentement exactement absolument bienvenue bisous génial
        café pain repas médecin tête maman père mère ami amie monsieur madame nom deux trois quatre cinq tard
    """,
    particles="""
        le la les l' un des du de d' tu on ce ma ta sa son ton et ou que si ne à au aux en par a as es y me te se va
    """,
    spelling=r"[èùûîœë]|é[a-z]*é|(?:eau|eaux|eux|euse|ez|ais|ait|é|és|ée|ées|oir|oire|ois|ique|ille)$",
)

_GERMAN = Vocabulary(
    words="""
        ich wir ihr sie mich dich mir dir uns euch ihm ihn ihnen sich mein meine meinen meinem meiner dein deine sein
        seine unser ein eine einen einem einer kein keine keinen dieser diese dieses und oder aber dass wenn weil
        wie was wer wo wann warum wohin welche nicht nichts ja nein doch auf mit vom zum zur für bei beim nach
        vor aus bis seit ohne über unter durch gegen dann danach dort hier auch noch nur schon jetzt heute morgen
        gestern bald gleich später immer nie wieder sehr viel viele vielen mehr wenig etwas alle alles ganz mal
        vielleicht leider natürlich wirklich außerdem deshalb genau genug gern gerne bisschen zusammen bin bist ist
        sind seid war habe hab hast hat haben hatte werde wird werden kann kannst können könnten muss musst müssen
        will willst wollen möchte möchten soll darf mag brauche geht gehe gehen gibt gib komm komme kommt kommst
        kommen mach mache macht machen machst weiß sag sagen sehe sehen verstehe verstanden glaube denke liebe hilf
        helfen warte lass tut weh essen trinken schlafen sprechen heiße kostet stimmt ruf danke dank bitte hallo
        tschüss wiedersehen entschuldigung hilfe willkommen herzlichen gut gute guten gutes besser schön schlecht
        müde kalt heiß warm klar richtig falsch fertig schnell langsam leid prima toll tag nacht abend uhr zeit
        woche haus hause zimmer tür fenster bett wasser kaffee hunger durst schmerzen arzt frau herr mutter vater
        schade glückwunsch danken einverstanden sicher geht's gibt's
        freund zwei drei vier fünf
    """,
    particles="der die das den dem des du er es man in im ins an am von zu um da so also als",
    spelling=r"[äöüß]|sch|tz|^ge[a-z]+(?:t|en)$|(?:ung|ungen|keit|heit|lich|cht|chen|ig)$",
)

# Most Vietnamese words show by their letters. These are those that do not, and those that are often a whole reply.
_VIETNAMESE = Vocabulary(
    words="""
        xin chào vâng không có tôi mình chúng ông bà cô chú cháu bác này đó đây nào gì là và thì mà cũng các cái
        còn nên vì khi trong ngoài trên vào lên làm nói nghe xem thích biết nhé nha nhà nhanh xong thôi quá khá lâu
        hôm ngày bây sáng nhiêu chút ít khát nóng lòng giúp chúc ngon vui anh cám cà phê trà bé sáu tám chín
        nhiên khong duoc biet
        dạ ừ ừm ờ ạ được rồi đúng chưa tốt tuyệt đi đợi chờ dừng cứu đau đói mệt lạnh mẹ bố chị bạn cảm hả ủa đâu
    """,
    particles="em con ba hai cho sao ai ra nay sau hay qua xa theo nhau mua tay tin sai mai bao kia",
    spelling="",  # a syllable's shape tells more than a pattern of letters would
)

VOCABULARIES = {"en": _ENGLISH, "pt": _PORTUGUESE, "fr": _FRENCH, "de": _GERMAN, "vi": _VIETNAMESE}
