"""A model-written list of English words, for generated tasks."""

_TEXT = """
abandon abbey abiding abolished abruptly absorbs accents accordion accused achieving acorns acquaint
acre acrobat adapters adjacent admirers adopting adverb aerial affords afloat agenda agility
airfield aisles alcove alerted algebra alibis alleys almond alphabets amazed ambushes amplify
anchovy angrier ankles annoying ant antelope anvils apology applauded apricots aquarium arch archers
arguing armchair aromas arrows artichoke ash ashamed asking aspens assembled athletes attic auctions
autumn avalanche avenues awkward axles babbling backpack badgers baffled bagpipes bakery balconies
ballads bamboo bandaged banjo banners barefoot barley barn barnacles baskets bathtub bay beacon
beakers bedtime bee beehives beetle beginners behaving belfry bell benches berries bicycle billowed
biscuits blankets blazer blinked blizzard blossoms bluntly boasting boat bobbins bonfire bookcase
borrowed bothering boulders bouquet bracelets braided brambles bravery breezes brewing bridges
brightest brisk broccoli brooms bruised bubbly buckets budgeted buffalo bugles bundling bungalow
burrows bustled butlers buzzard cabbages cabin cackled cactus calendars calf calmest camels campfire
canaries candle canoes canyons capsized caravan cardigans careless carpenter carrots carving cashews
castles catapult cauldron caverns ceilings celery cellars chalky chapters charcoal chatted cheaply
cheetahs chestnut chilly chimneys chisel chopping chorus chuckles cinnamon circling citizens
clambered clarinet clay cleverly cliffs climbers cloaked closets clumsiest coastal cobwebs coconut
collars colonies combing comets compasses composed concerts confetti convoys copper corridors
cottages coughed counters courtyard cove cradled crayons creaking crickets crimson crockery crowded
crumbs crystals cub cucumber cup cupboards curfew curtains cushioned cyclists cymbals daffodil
daisies dampness dancers daringly dawdled dawn daylight dazzles debated decades decoding deepest
defended delays delightful dentists deputy deserts desks detours devoted dew dewdrop diagrams
diaries digging dimples dinghy dipped discounts dishcloth distantly divers dizzy dockyard dolphins
dominoes donkeys doorbell doubted doughnut dove dragons drawers dreamily drifted drizzle drowsy drum
drummers duckling dunes dusting dwellers dynamo eagerly earlobe earnings easel echo echoed eclipses
edging editors egg eggshell elbows elders elegance elephants elk elm embers embroider emeralds
emptied enamel encores endless engines engraved enjoying envelopes equator erasers errands escaped
essays evenings evergreen exactly exhaled exits explorers exported eyebrows fables fabrics faintest
falcons famously fan fanfare farmers fastened fathoms fearless feathers fencing fern ferrets
festival fetched fiddlers fiercely figs filtered finches fireflies fishing fixtures flag flagpole
flannel flavours fleeces flickered flocks florist fluently flutes fog foggy folders footpath
forecasts forgiving fortress fossils fountains foxglove fragrant freckles freezing friendly frighten
frog frosted frugal fumbled funnels furnace gadgets galaxies galloped gardeners garlic gate gateways
gathered gazelle geese gently geysers giggling ginger giraffes glaciers gladly glimpsed glittering
gloves glow gnawed goblets goldfish gondola gorillas gossiped graceful granite grapes gravel grazing
greeted griddle grinning grocers grumbled guarding guessed guitars gulls gum gusty gymnast habits
haddock hailstone hallways hammered hamsters handsome happiest harbours harmless harp harvested hat
hatchet haunted haystack hazelnuts headlamp hearths hedgehog helmets herons hesitated hiccups hikers
hill hillside hinges hobbies hoisted hollow homework honeycomb hooves hopeful horizons hornets
hostess hovering huddled humming hungrily hurdles husky hut hyenas iceberg icicles ideas idling
igloo ignored imagines immense impress inched indexes indigo infants inhaling ink inkwell innings
inquiry insects insisted inspects invented invoices iris ironing islands itching ivory ivy jackets
jaguar jammed jar jasmine javelins jellyfish jerseys jesters jewels jigsaw jingled jockeys jogging
joiners jokingly jolted journals joyful judged jugglers juicy jumbled jungles juniper kangaroo
kayaks keenly kennels kernel kettles key keyboard kindest kingdoms kiosk kitchens kite kittens
knapsack kneeling knitted knuckles koala labelled ladders ladles lagoon lambs lamp landmark lanterns
lapped lasting latches laughter laundry lavender lawyers lazily leaf leaflets leaking leather
lectures ledges legends lemonade lentils leopards lettuce levers libraries lifeboat lighthouse
lilacs lime limping linen lingered liquids listeners lizards loaves lobsters lockets lodging
loftiest log lonely loosened lottery loudly luggage lullaby lumber lunches lurking lyrics machines
magnets magpie mailbox majestic mammals mandolin mangoes mansions map maples marbles marching
marigold markets marshes mascots matches maze meadows measured medals melodies melting merchants
mermaid messages meteors midnight mildest mingled minnows mint mirrors mischief mittens mixtures
moats modestly molasses monkeys monsoon moonlit mosaics mosses moth motoring mountains mud muddled
muffins mumbling murals museums mushrooms mustard mysteries napkins narrowed nationwide navigate
nearest neatly necklaces nectar needles neighbour nephews nervously nest nesting net newborn nibbled
nickels nightfall nimble nodded noisiest noodles northern notebooks noticed novels nudging nuggets
numbered nursery nutmeg oak oaks oarsman oasis oatmeal obeyed oblong oboe observers oceans octopus
oddly offered offices oilcloth olives omelette onions opal openings operas opposed oranges orbiting
orchards orchids organs ornament ostriches otters ounces outfits outlined ovens overcoat overheard
owl owls oxygen oysters packages paddled padlocks painters palaces palm pancakes panthers paprika
parachute parcels parrots parsley passengers pastures patiently pavement peaceful peacocks peanuts
pear pebbles pedalled pelicans pencils penguins peppers perched perfumes petals pheasant pianos
pickles picnics pie pigeons pilgrims pillows pinecone pirates pitchers planets plastered playful
pleaded plum plumbers pockets poetry polished pond ponies poppies porches porridge postcards
potatoes pottery pouring powders prairie praised pretzels printers prisms promised prowling puddles
puffins pulleys pumpkins puppets purring puzzled pyramids quacked quails quaintly quarries quartz
queens quenched questions queued quickest quietly quilts quivering quizzes quoted rabbits raccoon
racing radishes raft rafters railways rainbows raisins rambled ranches rapidly rascals rattling
ravens razors readers rebuilt recipes reckless recorded reed reefs referee reflected refunds
rehearse reindeer relaxing remarks reminded repairs reptiles rescued resting returned rhubarb rhymes
ribbons riddles ridges ripened rippling rivers roasted robins rockets rooftops roosters rope
rosemary roughly rowing rubbish rudders ruffled rug rulers rumbles rushing rustled saddles safely
saffron sail sailors salads salmon sandals sapphire sardines satchel saucers sausages sawdust
scampered scarves scholars scissors scooters scrambled screens scribbled sculptor seagulls searched
seasons secretly seedlings sensible servants settlers shadows shallow sharpened shelves shepherds
shimmered shipyard shivering shortest shovels showers shrubs shuffled shyly sighed signals silently
silk silver simmering singers sixteen skaters sketched skipping sky skylight sledges sleepy sleeves
slippers slowly smoothest smudged snails sneezing snorkel snow snowflakes soaked sofas softened
soldiers sonnets soothing soup spaniel sparkled sparrows speakers spiders spinach splashed sponges
spoonful sprinkled sprouts squares squeezed squirrels stables staircase stamped starfish stations
steadily steeples stitched stockings stormy strangers streams strolled students stumbling sturdy
suburbs suddenly sugary suitcases summits sun sunbeam sunflowers suppers surfing swallows swamps
swan sweaters swiftly swimmers symbols syrup tablets tadpoles tailors talents tangled tapestry
tasted taverns taxis teachers teapots teasing telescope temples tenderly tents terraces thankful
thatched thickets thimble thirsty thistles thrilled thunder tickets tide tidying tigers timber
timidly tinkered tiptoed toasters toddlers toffee tomatoes toolbox torches tortoise toucans tourists
towels toy tractors trailing trampled travellers treasures trellis trembled triangles trickling
trolleys trombone trophies trousers trumpets trusted tuba tugboat tulips tumbling tunnels turbines
turkeys turnips turtles tutors twelve twigs twilight twinkled typists ugliest ukulele umbrellas
umpires unbuckled uncles underfoot unfolded unicorns uniforms unkind unlocked unpacking untidy
unwrapped uphill upright uproar upstairs urchins urgently urn useful ushers utensils uttered vacancy
vaguely valleys van vanilla vanished vapour vases vaulted vegetables vehicles velvet vendors veranda
verses vessels vibrant victories viewers villages vine vinegar vineyards violets violins visitors
vividly voices volcano volumes voyages vultures waddled waffles wagons waiters walkway wallets
walnuts walrus waltzed wand wandering wardrobe warmest washers wasps watchful waterfall waxed weary
weasels weavers web wedges weekends weighed welcomed westward whales wheat whimpered whiskers
whispering whistled wickets widened wigwam wildlife willows windmills winked winters wisely wishes
wizards wobbly wolf wolves wondered woodland wool woollen workshops worried wrappers wreaths
wrestled wriggling wrinkles writers yachts yak yard yardstick yarn yawning yearly yeast yelling
yellowed yielded yodel yoghurt yolks youngest youthful zealous zebras zeros zesty zigzag zinc
zippers zodiac zones zoo zoology zoomed
"""
WORDS = tuple(_TEXT.split())
