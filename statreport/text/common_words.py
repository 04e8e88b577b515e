"""Which words are known to be names, and which are known not to be."""

from statreport.text.patterns import lazy_pattern

_LISTED = """
a abdomen about above abscess absence absent absentee absolute abstain abstract abuse academy accept access account
accrual ache acid acne acquire acre acreage across actor acuity acute add addict adenoid adhere adjunct adjust admin
admit adopt adult adverse advert advertise advice advisor aerosol affair affect affiliate afford after aftercare against
age agenda agent agree aid aim air aircraft airfare airline airport airway alarm albumin alcohol alert alga algebra
algorithm alias alimony alive all allele allergen allergy allow alone also although altitude alumni always amenity
amnesia among amount amplitude amputee amyloid an anaesthesia analgesia analyst ancestry and anesthesia aneurysm anger
angina angiogram angle animal ankle annuity anomaly anorexia another answer antibiotic antibody antigen anxiety anxious
any aorta apartment apathy app apparel appeal appendix appetite apple apply appraisal apprentice approve aptitude area
arm army arrears arrest arrival arrive arson art artefact artery article artifact as ascites ash aspirin assault assay
assembly assess asset assign assist asthma asylum at ataxia athlete atopy atrium atrophy attach attack attain attempt
attend attitude attorney attract auction audio audit author auto autonomy autopsy autumn average avoid award axis baby
back backlog bacteria bacterium bad badge bag bail bailout balance balcony ball ballot ban banana band bandwidth bank
bankrupt banner bar bare bargain barrel barrier base baseline basic basin basket batch bath battery beach bean beauty
because bed bedtime beef beer before begin behavior behaviour belief belong below belt benchmark benefit benign beside
best bet between beverage bias bicycle bid big bike bile bilirubin bill billboard bin binge biomass biopsy bird birth
birthday bite black bladder bleed blind blister block blog blood blue board body bog bolus bond bone bonus book boost
bootstrap border boredom born borough borrow borrower boss both bottle bottom bounce boundary bowel bowl box boy boycott
brace bracket brain branch brand breach bread break breakfast breast breath breed bribe bridge broad broadband broker
brother browse bruise budget build bulb bulimia bulk bully bundle bungalow burden bureau burglary burial burn burnout
bus business butter button buy buyer buyout by bypass cabin cable caesarean cafe caffeine calcium calculus calendar calf
call calm calorie camera campaign campsite campus can cancel cancer candidate candy cannabis cannula canopy capital
capsule car carat carbohydrate carbon card cardiac care career cargo caries carotid carrier cart cartel case cash
cashier casino cast casual casualty cat cataract catch category catheter cattle cause cavity ceiling cell census center
centre cereal certain cervix cesarean chain champion chance change channel chapter character charge charity chart
charter chat cheap cheat check checkout checkup cheese chemistry chemo chest chicken child childhood children chill chip
chlamydia chlorine chlorophyll chocolate choice cholera cholesterol choose chore chosen chromosome church churn cigar
cigarette cinema circle circuit cirrhosis citizen city civil claim class clause clay clean clear clerk click client
climate clinic clock close clot clothes cloud club cluster clutch coach coal coast coat cobra cocaine cocoa code
coefficient coffee cohabit cohort coin cola cold collagen colleague collect college collinear colon colony color colour
column combat combo comfort comment commerce commit committee common commute company compare comparison compete
complaint complete complex comply compound compress computer conceive concern concert concrete condo condominium conduct
confirm conflict connect consent conserve console constant consult consume consumer contact content contest context
contraceptive contract contrast control convert convict cook cookie cooperate cope copper copy cord core corn cornea
corrupt cortex cortisol cost cotton cough counsel count counterfeit country county couple coupon courier course court
cover cow craft crash crave credit crew crime crisis criterion crop cropland cross crowd crown crude cruise cub cuff
cuisine culture cup cure curfew current curriculum curve custody custom customer cut cycle cylinder cyst daily dairy
damage dance danger dark dashboard data date daughter day dead deadline deaf deal death debate debit debt decade decay
decide decile decline deduct deed deep default defeat defect defence defend defense defer deficit degrade degree delay
delirium deliver delivery delta demand dementia demo democracy dengue denial denominator dense dentist deny depart
depend deploy deport deposit depot depress deprive depth deputy derive descent design desire desk despair dessert detail
detain detect deter develop device diabetes diagnose diagram dialect diameter diaper diarrhea diarrhoea diary did die
diesel diet difficulty digit digital dinner dioxide diploma direct disable disagree disaster discharge discipline
disclose discount disease disgust dismiss disorder dispatch display dispute disrupt distant distinct distress district
distrust diuretic diversity divide dividend divorce dizzy do doctor does dog dollar domain donate donor door dose down
download draft drain drank draw dream dress drill drink drive driver driveway drop dropout drought drug drunk dry due
dummy duplex during dust duty dwarf dwell dyslexia dysphagia dystrophy each ear early earn earnings earthquake easy eat
echo eclampsia economy ecstasy eczema edema edge educate effect effort egg eight elbow elder elect electrode electrolyte
elm email embargo embolism embolus embryo emergency emigrate emit empathy emphysema employ employee empower empty enamel
enclave encounter end endorse endow energy enforce engage engine engineer enjoy enlist enquiry enrol enroll enter
enterprise entrepreneur entry envy enzyme epidural epilepsy episode equal equip equity error escape esophagus essay
estate esteem estimate ethanol ethics euro even event ever every evict ex exact exam exceed excellent excess exchange
exclude exempt exercise exhaust exit expand expect expense expert expire explore export expose extend extent extra
extract extreme eye fabric face facet factor factory faculty fail faint fair faith fall false family famine fan fare
farm farmland fashion fast fat father fatigue fault favor favour fear feature fee feed feedback feel fellow felony
female femur fen fence ferry fetal fetus fever few fiber fibre fibroid field fifth fig figure file fill film final find
fine finger finish fire firearm firm first fiscal fish fit five fix flag flare flat flavor flavour flaw fleet flex
flight flood floor flow flower flu fluid flush focus foetus folate folder follow food foot footfall for force forearm
forecast foreign forest forgive form formal format former formula foster found four fourth frail franchise fraud free
freedom freelance freight frequent fresh fridge friend friendship fringe from front frost fruit fuel full fun fund
funeral fungi fungus funnel furlough further gain gait gallon gallstone gamble game gang gangrene gap garage garden gas
gasoline gastric gauge gave gear gecko gender gene general genome genotype genre geography germ gift girl give gland
glass global glove glucose gluten goal gold golf gonorrhea gonorrhoea good goods gorilla got gout govern grade graft
grain gram grammar grandchild grant graph grass grassland gratitude gravel great green grid grief grip grit grocery
groin gross ground group growth guarantor guard guest guide guilt gum gun gut gym habit habitat hack had haemoglobin
haemorrhoid hair half hand handgun handle happy harass hard hardship hardware harm harvest has hate have hay hazard head
headache heal health hear heart heat heathland heavy hedge heel height heir helmet help hemoglobin hen herb herd here
hernia heroin herpes hierarchy high highland highway hike hip hippo hire histogram history hit hobby hold holder holiday
home homework homicide honest honor honour hormone horse hospice host hostel hot hotel hour house how human humid humor
humour hunger hunt hurricane hurt husband hybrid hygiene hypoxia ice idea identifier identify ideology if ill illicit
image immigrant immune impact impair implant import improve impulse in inbox incentive inch incident include income
increase index indoor induce industry infant infect inflow influenza info inform infuse inhale inherit inhibit inject
injure injury ink inland inmate inner inpatient input inquiry insect insight insomnia inspect install instruct insulin
insult insure intake intent intercept interest internet interrupt interval interview intestine intro invent inventory
invest invite invoice involve iodine iron is island issue it itch item its jail jam jaundice jaw jealous jet job jog
joint joke journey joy judge juice jump junior junk jury juvenile keep key keyword kid kidney kill kin kind kindergarten
kinship kitchen knee knowledge lab label labor labour lactose lag lake land landfill landlord lane language laptop large
larva larynx laser lasso last late latitude launch laundry law lawsuit lawyer layer layoff layout lead leader leaf leak
learn lease least leave lecture left leg legacy legal legume leisure lend length leprosy less letter leukocyte level
levy liable liberty library licence license lid lien life lifestyle lifetime lift light like limb limit line linear
linger link lipid liquid liquor list listen liter literacy litre litter live livelihood liver livestock load loan lobby
lobe local lock locus lodge log logarithm login logit lonely long longitude look loss lost lot lottery love low lowland
loyalty lumbar lump lunch lung lupus luxury lymph machine magazine magnesium magnitude mail main mainland maintain maize
major make malaise malaria male malware mammogram man manage mandate manual manure map marathon margin marijuana marital
mark marker market markup marrow marry mask mass massage master match mate math mathematics matrix mature maximum maybe
mayhem mayor meal mean measles measure meat medal media median medicine medium meet melanin member membership memo
memory men menopause mentor menu merge merger merit message metal metaphor meter methane method metre microbe mid middle
midwife migraine migrant mild mile mileage military milk mill mind mine minimum minor minute miscarriage mistake mix
mobile mock mode model modern moisture mold mole money monitor monopoly month mood moorland morale morals morbid more
morning mortgage most mother motive motor motto mould mountain mouse mouth move movement movie mucosa mucus mud multiple
mumps murder muscle museum music myopia name nap narrow nasal native nature nausea near neck need neglect neighbor
neighbour neither neoplasm nerve nest net network neuron neutral neutrophil never new newborn news newsletter newspaper
next niche nicotine night nil nine nipple nitrate nitrogen no node nodule noise non none noon nor norm normal nose not
notice notify novel numb number nurse nursery nut nutrient oak oat obese obey object occupy occur ocean odd odds
odontoblast oedema oesophagus of off offence offend offense offer office offspring often oil old on once one online only
onset open opiate opinion opioid opponent oppose opt option or oral orange orbit order organ origin orphan other our out
outage outbreak outcome outdoor outlay outlet outlier outlook outpatient output outreach ovary over overall overdose
overdraft overdue overhead overtime owe own oxygen ozone pace pacemaker pack packet page paid pain paint pair palsy
pancreas panda panel panic paper parasite parcel pardon parent parish park parole part partial partner party pass
passenger password past pasta patch patent patient patio patrol pattern pause pay payoff payout payroll peak peanut
pedestrian pedigree peer pelvis pen penalty pension people per perceive percent percentile perform period permanent
permit persist person personnel persuade pest pet petal petrol pharmacy phase phenotype phish phobia phone phosphate
phosphorus photo physician physics piano picture pie pig pill pilot pipe pit pitch pixel pizza place placebo placement
placenta plain plaintiff plan planet plant plaque plasma plate platelet platform play plea pleasure pledge plot plumb
pneumonia pocket podcast point poison police policy polio politics poll pollen pollute polyp pool poor popup pork port
portal portfolio post posture pot potassium potato poultry pound poverty power practice praise pray pre precinct predict
predictor prefer prejudice premium prepare prescribe present press prestige preterm pretest prevent prey price pride
primary prime print prior priority prison privacy privilege prize probable proband probe probiotic probit problem
procedure process produce product profession professor profile profit prognosis program programme progress project
promise promo promote prompt proof property prosecute prospect prostate prosthesis protect protein protest protocol
provide proxy prune pseudo psychiatry psychology pub puberty public puff pulse pump punish pupa pupil purchase purity
purpose push qualify quantile quantity quarter quartile query question questionnaire queue quintile quit quiz quota
quote race racket radio radius radon raid rail rain rainfall raise random range rank rape rapid rapport rare rash rate
ratio raw reach react read ready real realty reason rebate rebound recall receipt receive recent receptor recess recipe
recommend record recover recovery recruit rectum recur recycle red redeem reduce redundancy refer referee referendum
reflex reflux reform refugee refund regime regimen region register regressor regret regular rehab reimburse reject
relapse relax release relief religion rely remedy remind remit remote remove renal renew rent repaid repair repeat reply
report request rescue research reserve reside resident resign resist resolve resource respect respond response rest
restaurant restrict result resume retail retain retina retire retro retry return reunion revenue reverse review reward
rhythm rib rice rich ride ridge right riot rise risk ritual rival river road robbery robot robust rock rod role roof
room root roster round route routine row royalty rubella rule run runoff rural rye résumé sad safe safety salad salary
sale saline saliva salt same sample sanction sand satisfy save savings scale scam scan scar scarce scatter schedule
scheme scholar school scooter scope score scrap screen script scroll sea seafood seal search season seat seatbelt second
secret sector secure sedan see seed seek segment seizure select self seller semen semester seminar send senior sense
sensor sentence sentiment sepal sepsis sequel serum serve service session set settle seven severe sewer sex shall sham
shame shape share shelf shelter shift ship shipment shock shoe shoot shop short shortfall shot shoulder show shower
shown shrink shrub shrubland shrunken shunt shut shy sibling sick side sign signal simple since single singleton sinus
sister sit site six size ski skill skin skip skull sky slack sleep slight slip slope slot slow slum small smart smear
smell smile smog smoke snack sneeze snore snow so soap soccer social sock soda sodium soft software soil solar soldier
solid solo solve some sometimes son sore sound source soy spa space spam span spasm speak special species speculate
speech speed spell spend sperm sphincter spill spine spleen spline splint split sponsor sport spot spouse spray spread
spreadsheet spring sputum squad square stable staff stage stake stamina stand standard star start startup state statin
status statute stay steal steam steel stem stent step steroid stigma stimulus stipend stock stomach stone stool stop
store storey storm story straight strain strata strategy stratum stream street strength stress strike strip stroke
strong student studio study stunt style subject subscribe subsidy substance suburb subway success such suffer sugar
suicide sulfur sulphur sum summary summer sun sunlight sunscreen supervise supper supply support suppress surcharge
surface surge surgeon surgery surgical surname surplus surprise survey survival survive suspect suspend suture swab
swallow sweat sweet swell swim switch syllabus sympathy symptom syncope syndrome syphilis syringe system table tablet
tag tail take talent talk tan tank tap tar target tariff task taste tattoo tax taxi tea teach team tear tech teen teeth
telehealth telephone tell temper tempo temporary ten tenant tender tendon tenure term terrain terror tertile test
tetanus text that the theft their theme theory therapy there these they thick thigh thin third thirst this those thought
threat three threshold thrift throat thrombus throughput thumb thyroid ticket tide tie tied tier timber time tin
tinnitus tip tired tissue title to tobacco toddler toe tofu together toilet token toll tomato tone tongue tonsil too
took tool tooth top topic total touch tour tourist town toxin toy trace track tract trade traffic trail train trainee
trait transcript transfer transit transplant transport trap trash trauma travel treat treaty tree tremor trend triage
trial tribe trigger triglyceride trimester trip triplet troop troponin trouble truancy truck true trunk trust tube
tuition tumor tumour tuna turn turnout turnover tutor twin two type typhoid ulcer ultrasound umbilicus under unemploy
uniform union unit unknown unlike up upgrade upland upload upper upsell upset uptake urban urea urge urine use user
usual uterine uterus utilise vacancy vacant vaccine vagina value valve van vanilla vape vapor vapour variety vary vegan
vegetable vegetarian vehicle vein vendor venture venue verbal verdict verify vertebra vertigo very vessel vet veteran
veto victim video view vigor vigour villa village violent viral virus visa visit vitamin vocabulary vocal voice void
volume volunteer vomit vote voucher wage waist wait wake walk wall wallet war ward ware warehouse warm warn warrant
warranty was wash waste watch water wave wax way we weak wealth weapon wear weather web webinar website wedding weed
week weekday weekend weight welcome welfare well wellbeing were wet wetland what wheat wheel wheeze when where whether
which white who whole wholesale why wide widow width wife wig wild willing win wind window wine wing winter wire
wireless wisdom wish with withdraw withdrew within without witness woman womb women won wood woodland word work
workforce workload workout workplace world worry worse worst worth wound wrap wrist write wrong yam yard year yes yield
yoga yogurt young youth zebra zero zinc zip zone
"""
_WORDS = frozenset(_LISTED.split())
_ENDINGS = lazy_pattern(
    r"\w{2,}(tion|sion|ment|ity|ness|ism|ship|hood|[ae]nc[ey]|acy|ure|[^e]ed|ing|ive|ous|ful|less|[ai]ble|ic|"
    r"[cdeinrstum]al|[ciltu]ar|[nt]ary|[st]ory|[cdilrt]ent|[cdnrt]ant|[cilmrtu]ate|i[sz]e|[elnrstuk]age|ist|"
    r"osis|ysis|itis|[ae]mia|[pl]sia|oma|pnoea|pnea|ology|graphy|metry|scopy|scope|blast|tomy|pathy|therapy|plasty|"
    r"cyte|phil|"
    r"[mz]ab|nib|statin|pril|sartan|olol|[ay]cin|cillin|azole|[aip]rin|formin|profen|caine|amine|[dp]ine|inine|"
    r"isole|uracil|platin|taxel|vir|cycline|zepam|fen|amol|[ors]one|[mrx]ide|[et]ein|ogen|globin|terol|[nrt]ase|"
    r"ssant|ulant|[nu]ent|[dpv]ate|itude|cracy|nomy|phrenia|mania|exia|[nr]esia|mentia|monia|phobia|philia|plegia|"
    r"phagia|algia|uria|"
    r"penia|trophy|rrh?o?ea|[a-z]gram|meter|icide|oid|ifier|ify)"
)
_NAMES_THAT_END_ALIKE = lazy_pattern(
    "alfred|antarctic|arabic|arctic|atlantic|baltic|beijing|buddhism|buddhist|catholic|catholicism|celtic|christianity|"
    "ashworth|bohemia|forrest|indonesia|jamal|micronesia|nadine|polynesia|rockall|"
    "liguria|manchuria|down|fisher|ford|italy|manchester|norway|turkey|wells|"
    "cushing|epstein|einstein|ewing|fleming|florence|france|gaelic|hinduism|hispanic|islamic|judaism|lawrence|"
    "methodist|baptist|nanjing|nordic|oklahoma|pacific|philippine|protestant|provence|sterling|stirling|wyoming"
)
_LISTED_NAMES = """
adelie africa airbnb alabama alaska amazon america amish amsterdam android angola april argentina arizona arkansas asia
athens atlanta august baltimore bangladesh belgium berlin bible biden blair boston brazil brexit britain brooklyn
bush california cambridge canada caribbean carolina chicago chile china christmas clinton colorado congo congress
connecticut cuba czech dakota dallas december delaware delhi denmark denver detroit doppler dublin dutch easter ebola
egypt europe eurozone facebook february florida friday germany ghana google greece greek harvard hawaii holter houston
idaho illinois indiana inuit iowa iran iraq islam israel january japan july june kansas katrina kentucky kenya korea
labrador latin latinx london louisiana lyme madrid maine maori massachusetts melbourne mexico miami michigan microsoft
midwest minnesota mississippi missouri monday montana mormon moscow nasdaq nebraska nepal netflix nevada nile nobel
november obama october ohio ontario oregon oscar paris pell peru philadelphia portugal quebec ramadan reagan rome rwanda
saturday seattle september sikh singapore soviet spain sunday sweden swiss sydney taiwan tennessee tesla texas thai
thursday tokyo toronto tory trump tuesday twitter uber uganda ukraine utah vermont vietnam walmart wednesday welsh
wisconsin youtube zika zimbabwe
austin brisbane byzantium chilean clark darwin fitzpatrick latium temecula
adam andrew brian charles daniel david edward elizabeth emily george greg james jennifer john jones joseph kevin michael
paul robert ryan sarah smith susan thomas william williams
"""
_PROPER = frozenset(_LISTED_NAMES.split())
_LIKE_A_NAME = lazy_pattern(
    r"(mc|mac[^r]).+|.+(son|sen|mann?|land|lands|ford|field|wood|well|town|ton|berg|burg|bury|stein|ville|shire|stan|"
    r"sk[iy]|o[vf]f?|ez|ese|ish|[^l]ian|ican|ell|[nt]z|[aiou])"
)
_INFLECTIONS = ("s", "es", "ies", "ed", "er", "ers", "ier", "est", "ly", "ily", "y", "al")
_LISTED_PREFIXES = """
ante anti auto bio cardio co counter cyber dis eco extra geo hyper hypo immuno in inter intra macro mal micro mis mono
multi neo neuro non peri poly post pre psycho re semi socio sub super tele trans ultra un
"""
_PREFIXES = _LISTED_PREFIXES.split()


def is_listed_name(word: str) -> bool:
    return word.lower() in _PROPER or bool(_NAMES_THAT_END_ALIKE.fullmatch(word.lower()))


def is_name(word: str) -> bool:
    """Whether it is known to be one, or is spelt as those of people, peoples and places are."""
    return is_listed_name(word) or bool(_LIKE_A_NAME.fullmatch(word.lower()))


def is_common(word: str) -> bool:
    """Whether it is listed, ends as only common words do, or is made of such words."""
    word = word.lower()
    if _NAMES_THAT_END_ALIKE.fullmatch(word):
        return False
    if _is_simple(word) or any(word.startswith(start) and _is_simple(word[len(start) :]) for start in _PREFIXES):
        return True
    halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
    return any(first in _WORDS and _is_simple(last) and not last.startswith(_SURNAMES) for first, last in halves)


_SURNAMES = ("son", "man", "land", "ford", "field", "wood", "well", "town", "port", "pool", "stone", "berg")
"""Endings that make a name of a common word, as in "Goodman" and "Iceland"."""


def _is_simple(word: str) -> bool:
    if word in _WORDS or _ENDINGS.fullmatch(word.removesuffix("s")) or _ENDINGS.fullmatch(word):
        return True
    stems = [word.removesuffix(ending) for ending in _INFLECTIONS if word.endswith(ending)]
    forms = [stem + lost for stem in stems if len(stem) > 1 for lost in ("", "e", "y")]
    return any(len(form) > 2 and (form in _WORDS or _ENDINGS.fullmatch(form)) for form in forms)
