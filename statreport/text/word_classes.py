"""Which words are known to be adjectives, people, things that are counted, or conditions."""

import re

from statreport.text.patterns import lazy_pattern


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OF_A_ROW = _words("""
able aboriginal absent abstinent active adherent adult african alive allergic ambulatory american anaemic anemic anxious
asian asthmatic asymptomatic aware bankrupt bilingual black blind blown blue-collar born breastfed built catholic
caucasian chosen christian coastal cohabiting comatose conscious dead deaf defective deficient delinquent dependent
diabetic domestic drawn elderly eligible fed female fertile first-generation fit for-profit foreign forgotten frail
fraudulent free full-time given grown guilty happy healthy held hispanic homeless hurt hypertensive ill illiterate
immune immunocompromised inactive independent indian indigenous ineligible infertile insecure jewish known latino lean
literate lonely lost made male mature menopausal metropolitan migratory minority multiparous muslim native nonprofit
nulliparous obese organic overdue overweight paid part-time poor postmenopausal pregnant premature premenopausal present
preterm primiparous private proficient profitable protestant public religious resistant rich rural secure sedentary seen
senior sent seronegative seropositive shot sick single sober sold suburban symptomatic taken unconscious underweight
unhappy unpaid urban wealthy white white-collar withdrawn written
""")
"""Adjectives that describe a person, a firm or a place as a whole."""
_OTHER_ADJECTIVES = _words("""
abnormal academic acute adequate adjustable advanced allogeneic annual anterior artificial autologous automatic average
bad basic benign big bilateral brief broad caesarean central cesarean cheap chronic civil clear cloudy cold commercial
common complete complex conventional cool correct critical daily dark deep diesel difficult diffuse digital direct
distal dominant dry early easy elective electric electronic excellent expensive express external extreme fair false fast
favorable favourable final fixed flat floating focal formal frequent fresh frontal full general gentle good great hard
heavy high hot inadequate incomplete incorrect indirect individual industrial inferior informal intensive intermediate
internal invasive irregular laparoscopic large late lateral left light little living local long loose low lower major
malignant manual marked maximal medical medium middle mild minimal minor mixed mobile moderate modern monthly multiple
narrow national natural negative neutral new nightly normal occasional old online open oral ordinary partial permanent
poor positive posterior premium primary proximal quick quiet rainy rapid rare regional regular remote residential right
robotic rough routine safe satisfactory secondary serious severe shallow short simple slight slow small smooth snowy
soft solid spontaneous stable standard steep strong successful sunny superior surgical temporary tertiary thick thin
traditional true unilateral unstable unsuccessful upper urgent vaginal variable vigorous violent vocational warm weak
weekly wet wide windy yearly young
""")
_OF_PEOPLE_ALONE = lazy_pattern(
    r"(un|il)?(belted|married|vaccinated|employed|insured|treated|exposed|infected|trained|educated|screened|literate)|"
    r"retired|divorced|widowed|separated|obese|overweight|underweight|sedentary|frail|urban|rural|suburban|"
    r"handed|headed|born|(pre|post)menopausal|a?symptomatic|(nulli|multi|primi)parous"
)
_AFTER_A_NOUN = _words("absent alive born built given held hurt ill made present seen sent shot taken")
"""Those that cannot stand before one."""
_PEOPLE = _words("""
adolescent adult alcoholic applicant apprentice athlete attendee auditor baby beneficiary borrower boy breadwinner buyer
candidate caregiver carer carrier child christian citizen client co-signer commuter consumer convict couple customer
defendant democrat dependant developer doctor donor drinker driver dropout earner employee employer engineer
entrepreneur evangelical exporter family farmer father foreigner founder freshman girl graduate guest head holder
household husband immigrant importer incumbent individual infant inmate inpatient instructor investor judge junior juror
learner listener man manager member migrant mother musician national native neonate newborn nurse occupant offender
officer omnivore outpatient owner parent parolee participant partner passenger patient pensioner person physician player
prisoner proband
attendant ceo interviewer legislator maker midwife roommate
banker bidder blogger cashier dealer gambler gamer hunter inventor landlord lecturer researcher swimmer trader vendor
professional professor pupil reader recipient refugee renter republican resident respondent responder retiree
rider runner seller senator shopper smoker soldier sophomore speaker spouse student subject subscriber supervisor
surgeon survivor teacher teenager tenant tourist trainee traveler traveller twin undergraduate user vegan vegetarian
veteran victim viewer visitor volunteer voter widow wife woman worker youth
""")
_THINGS = _words("""
abortion accident account admission airbag alarm allergy allowance answer apartment app appeal application appointment
arrest assistant attack attempt award baby background badge balcony ban basement bathroom belt bicycle bid bike biopsy
bonus booking border bypass call callback camera campaign car card catheter cellar certificate charge child claim colony
complaint complication computer condition connection contract conviction coupon course crash culture deck defect deficit
degree delay delivery deposit device diagnosis diet diploma disability discount dishwasher doctorate dog donation drain
driveway drought elevator engine error examination fee filter fine fireplace fracture franchise garage garden gift graft
grant guarantee guarantor gun helmet holiday home house impact implant incentive infarct inheritance inspection
interview invitation job kitchen laptop law lawsuit lawyer lease lesion letter licence license lift limb limit line loan
location lock lot mandate mask meal mentor merger mortgage mutation nest offer operation opinion order outcome pacemaker
partner patent payment penalty pension permit pet phone photo plan policy pool porch position predator prescription
prize procedure program programme promotion purchase qualification quota rash rate rating receipt record referral refund
reminder reply requirement result review reward roof room scar scholarship score screen seatbelt sentence session shift
sibling size smartphone smear spouse stent strike subscription subsidy sunroof system tariff tattoo tax telephone
television terrace test tip transmission transplant tumor tumour tutor ulcer union vaccine valve vehicle verdict view
visa visit voucher warning warranty website wound yard arrangement foundation offence offense
""")
"""Nouns that need an article in the singular."""
_CONDITIONS = _words("""
abuse acne aids alcohol anaemia anemia angina anxiety ascites asthma birth breastfeeding cancer coma copd cough damage
death delirium diabetes diarrhea diarrhoea disease disorder distress dizziness dyspnea dyspnoea eczema edema epilepsy
exercise fatigue fever frailty gout headache history hiv injury jaundice labor labour loss malaria miscarriage nausea
nodes oedema pain palsy poverty relapse response sepsis shock snoring spread stillbirth stress stroke success survival
syndrome trauma use vertigo weight wheeze
""")
_CONDITION_ENDINGS = lazy_pattern(
    r"\w{3,}(tion|sion|ment|ity|ness|ism|[aoy]sis|itis|ia|ure|ance|ence|ancy|ency|ship|pathy|rapy|ery|oma|ing|megaly|"
    r"edema|tomy|plasty|scopy|rrhage)"
)
_LIKE_A_DOER = lazy_pattern(r"\w{2,}(er|or|ist|ant|ee)")
_NO_DOER = lazy_pattern(
    r"anger|banner|barrier|behaviou?r|bladder|blister|boiler|buffer|butter|center|coffee|color|conditioner|corridor|"
    r"counter|cover|danger|dinner|disaster|dryer|factor|fertili[sz]er|fiber|floor|freezer|generator|heater|hunger|"
    r"indicator|inhaler|inhibitor|laser|liver|marker|monitor|motor|odou?r|power|receptor|refrigerator|river|sensor|"
    r"sewer|shelter|shower|timer|tractor|transfer|tree|tremor|trigger|turnover|warrant|weather|"
    r"\w*(agonist|list|meter|paper|plant|letter|water)(?<!alist)(?<!clist)(?<!elist)"
)
_DRUGS = lazy_pattern(
    r"\w{2,}(mab|nib|pril|olol|sartan|statin|mycin|cillin|exate|platin|parin|pirin|formin|sone|azole|caine|fen|farin|"
    r"sulin|blockers?|steroids?|biotics?|depressants?|coagulants?|uretics?)|placebo|statins?|steroids?"
)
_IRREGULAR_PLURALS = {"person": "people", "woman": "women", "man": "men", "child": "children", "mouse": "mice"}
_IRREGULAR_PLURALS |= {"foot": "feet", "wife": "wives", "freshman": "freshmen"}
SINGULARS = {plural: one for one, plural in _IRREGULAR_PLURALS.items()}


def plural_of(noun: str) -> str:
    return _IRREGULAR_PLURALS.get(noun) or re.sub(r"(?<![aeiou])y$", "ie", re.sub(r"(ss|sh|ch)$", r"\1e", noun)) + "s"


def _stem(word: str) -> str:
    return re.sub(r"^(non|ex)-?(?=\w{4})|^(?!(full|part|for|first(?!-born)|co)-|.*-collar).*-", "", word.lower())


def is_participle(word: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,}[^e\W]ed|aged|used", _stem(word))) and _stem(word) not in (
        "hundred",
        "watershed",
    )


def describes_a_row(word: str) -> bool:
    """Whether it is what someone or something is, as "married" and "rural" are."""
    graded = word.lower() in _OTHER_ADJECTIVES and word.lower() not in _OF_A_ROW
    return not graded and (_stem(word) in _OF_A_ROW or is_participle(word) or word.lower().endswith("-positive"))


def describes_people(word: str) -> bool:
    """Whether it is of them whatever the variable, as "unvaccinated" is and "private" is not."""
    return bool(_OF_PEOPLE_ALONE.fullmatch(_stem(word)))


def is_adjective(word: str) -> bool:
    return describes_a_row(word) or _stem(word) in _OTHER_ADJECTIVES


def looks_adjectival(word: str) -> bool:
    """Whether it is a known adjective, or one word that ends as adjectives do."""
    ending = re.fullmatch(r"[a-z-]{3,}(ic|ical|ial|ive|ous|ular|ant|ating)|sandy|loamy|(multi|single)-[a-z]+", word)
    return " " not in word and (is_adjective(word) or bool(ending))


def can_precede(adjective: str) -> bool:
    return adjective.lower() not in _AFTER_A_NOUN


def echo(word: str, words: str) -> bool:
    """Whether one of the words has its root, as "severity" has that of "severe"."""
    root = re.sub("^(un|non-?|in(?=[^t]))", "", word.lower())[:4]
    return any(other.startswith(root) or len(root) > 3 and root in other for other in words.lower().split(" "))


def is_person(word: str) -> bool:
    """In the singular."""
    word = word.lower()
    return (
        word in _PEOPLE
        or _stem(word) in _PEOPLE
        or bool(
            re.fullmatch(
                r"\w{3,}(owner|holder|worker|smoker|[^aeioulr]ist|[tnsy]ee|ician|eter(?<!meter)(?<!catheter)|baller)",
                word,
            )
        )
    )


def may_be_person(word: str) -> bool:
    """Whether it ends as "dealer" and "claimant" do, and is not known to be anything else."""
    is_known = is_person(word) or is_countable(word) or is_condition(word) or is_drug(word)
    return bool(_LIKE_A_DOER.fullmatch(word.lower())) and not is_known and not _NO_DOER.fullmatch(word.lower())


def is_countable(word: str) -> bool:
    return word.lower() in _THINGS


def is_condition(word: str) -> bool:
    return word.lower() in _CONDITIONS or bool(_CONDITION_ENDINGS.fullmatch(word.lower()))


def is_drug(word: str) -> bool:
    return bool(_DRUGS.fullmatch(word.lower()))
