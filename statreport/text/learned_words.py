"""Words of chemistry, anatomy, biology and thought that are no names, though they are not everyday words either."""

from statreport.text.common_words import is_listed_name
from statreport.text.patterns import lazy_pattern

_CHEMICAL = (
    r"\w*(ombin|ritin|ferrin|ectin|[aio]tonin|[bc]ulin|actin|lastin|mucin|myelin|hrelin|renin|leptin|[cd]idin|leukin|"
    r"keratin|toxin|tropin|psin|orphin|flavin|kine|oxine|osine|phrine|azine|xetine|choline|diol|triol|[ct]erol|"
    r"[ae]nol|tinol|[bnl]itol|[lpdxmc]ase|(ct|ucr|alt|xtr|lul)ose|[a-z][tnclz]ide|(nz|lu|yl|ot|op)ene|"
    r"(lf|ph|on)ate|(ket|[dl]ol|[dz]ap|ocod)one|[a-z]{3}ium|[oy]mer)"
)
_OF_LIFE = (
    r"\w{2,}(icle|acle|cule|[bcdgnptv]ula|cyst|crit|plasm|osome|zoa|phyte|[in]vore|opod|acean|thymia|phoria|hedonia|"
    r"noia|[yo]s?tonia|axia|cardia|capnia|somnia|tropy|ritus|iscus|iasis|[hnr]esis|thema|plankton|"
    r"(it|et|in|en)arian)"
)
_OF_A_ROOT = (
    r"(adeno|adipo|amino|angio|aniso|arterio|arthro|bacteri|bronch|carbox|carcino|cerebr|chloro|chol[ae]|chondr|"
    r"chromo|cortico|cranio|cyto|dermat|dys|electro|encephal|endo|entero|epi[dgnt]|erythr|fibr|gastr|gluc|glyc|"
    r"haem|hemato|hemo|hepat|hetero|histo|homo|hydro|kerato|leuco|leuko|lipo|lymph|methyl|myco|myelo|myo|nephr|nitr|"
    r"oligo|onco|ophthalm|osteo|oxy|patho|pharmac|phosph|photo|phyto|pneumo|pulmo|retino|sulf|sulph|thermo|thromb|"
    r"thyro|vaso|ventric|zoo)[a-z]{4,}"
)
_LEARNED = lazy_pattern(f"({_CHEMICAL}|{_OF_LIFE}|{_OF_A_ROOT})s?")
_LISTED = """
algae alloy alopecia alveoli amoeba amphibian amygdala anion apnea apnoea arena asphalt aura avian avocado awe axilla
bronchi bursa cappuccino cation cerebellum charisma circadian civilian cochlea cod conjunctiva criteria diaspora dilemma
dipstick dogma drama duodenum ego enema espresso fascia fauna flora fovea frailty hallux ham hippocampus humerus ileum
insula jargon karma lamina larvae lesson libido librarian lichen magma mammalian mandible mango maxilla mollusc mollusk
mosquito nitrite novelty nuclei ovarian patella persona phenomena pleura quinoa reptile scenario schema sciatica sclera
shellfish silica sternum stimuli thalamus thorax tibia tornado torque torso trachea treadmill trivia tsunami tundra ulna
inertia plankton urethra urticaria uvula vena vocab volcano vulva
"""
_WORDS = frozenset(_LISTED.split())
_LETTER_AND_NOUN = lazy_pattern(
    r"(Alpha|Beta|Gamma|Theta|Kappa|Lambda|Sigma|Tau|Chi|Omega)[ -](?!variant|wave|strain|period|era\b)[a-z\d]"
)
"""Alone, a Greek letter is as often the name of a variant or a team."""


def is_learned(word: str) -> bool:
    word = word.lower()
    return not is_listed_name(word) and bool({word, word.removesuffix("s")} & _WORDS or _LEARNED.fullmatch(word))


def opens_with_a_letter(label: str) -> bool:
    """As "Alpha-fetoprotein" and "Theta power" do."""
    return bool(_LETTER_AND_NOUN.match(label))
