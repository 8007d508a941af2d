"""English words of the kitchen and the workshop that an encoder confuses, or fails to connect."""

# A request may have or lack these, and still be the same task.
FILLERS = """i me my mine our we want wanna need would like please help how what way show tell try
    go get make cook prepare recipe guide tutorial instruction procedure technique step diy easy
    simple basic quick best perfect classic traditional authentic homemade home good nice delicious
    own proper tonight today dinner supper lunch brunch scratch batch s t m d ll don won doesn isn
    does did not no should could must anymore longer keep stop work model series put take give
    whip myself style w came come got now thing"""

# The first word of a line stands for the others.
SAME = """replace replacement swap change exchange renew new fresh install installation
    repair fix mend
    remove removal detach
    disassemble disassembly dismantle teardown apart
    assemble assembly build
    broken broke break dead die old worn faulty bad damaged failed busted blown defective
    broken snap burn burnt crack fray shatter
    generation gen
    bicycle bike
    tyre tire
    rear back
    motherboard mainboard
    omelette omelet
    yogurt yoghurt
    chili chile
    eggplant aubergine
    zucchini courgette
    shrimp prawn
    kebab kabob kebob
    hummus houmous hommus
    disc disk
    chevrolet chevy
    volkswagen vw
    1 first
    2 second two ii
    3 third three iii
    4 fourth four iv
    5 fifth five
    6 sixth six
    7 seventh seven
    8 eighth
    9 ninth"""

# Titles and requests often leave these out, and people use one for another.
ACTIONS = "replace repair remove disassemble assemble broken bake"
# Nor do these say what a name is of: a "speaker unit" is a speaker.
VAGUE = "component module unit system part piece kit insert set array generation"
# A title of only these, such as "Build Guide", does not say what it is for.
UNTELLING = "hardware setup manual readme index document untitled draft final user start"
# Another job on the same part is another task.
JOBS = "replace clean adjust lubricate test"

# Names that may be the same thing. One name may be in several lines.
CLOSE = """screen, display, lcd, touchscreen, digitizer
    motherboard, logic board, circuit board, system board, control board, pcb
    case, casing, housing, shell, enclosure, cover, panel, plate, chassis, body, lid
    faceplate, front panel, front cover, bezel
    top, upper
    bottom, lower, base, underside
    outer, outside, external, exterior
    inner, inside, internal, interior
    cord, cable, lead, wire, ribbon, line
    power, mains, electrical, on off, ac
    button, switch, key
    fuse, cutoff, breaker, switch
    port, jack, socket, connector, input, plug, outlet
    headphone, earphone, audio, aux
    speaker, loudspeaker, woofer
    microphone, mic
    antenna, aerial, antennae
    wifi, wireless
    hard drive, hard disk, hdd
    memory, ram
    battery, cell, battery pack
    light, lamp, bulb, led
    headlight, headlamp
    taillight, tail lamp, rear light
    vibration, vibrator, vibrate, haptic, rumble, buzz
    heart rate, pulse
    sensor, monitor, detector
    camera, webcam
    knob, dial
    band, strap, wristband
    propeller, prop, rotor, blade
    landing gear, landing leg, landing skid
    gasket, seal, o ring
    tank, reservoir
    carafe, pot, jug, pitcher
    heating element, heater, heating coil
    hose, tube, tubing, pipe, line
    bracket, mount, holder
    spring, coil
    air filter, air cleaner
    foot, leg
    brushroll, brush bar, roller brush, beater bar
    rotor, disc
    coolant, antifreeze
    atf, transmission fluid
    windshield, windscreen
    hood, bonnet
    trunk, boot
    stereo, radio, head unit
    glove box, glove compartment
    gas, fuel, petrol
    flat, puncture
    zip, zipper
    velcro, loop tape
    ground, earth
    backpack, rucksack
    shoe, sneaker, trainer, boot
    pants, trousers, jeans
    clothing, clothes, garment
    tear, rip, hole
    sew, stitch, darn, mend, patch
    attach, reattach, glue, stick, sew
    clean, wash, descale, rinse
    lubricate, lube, grease, oil
    adjust, tune, align, realign, alignment, calibrate
    jam, unjam, stuck, stick, clog, unclog, block, unblock
    maintenance, maintain, service, look after, care
    disassemble, open, tear down, strip down
    test, check, find, inspect
    dye, recolor, recolour
    faucet, tap
    fridge, refrigerator
    washer, washing machine
    plant, houseplant
    diaper, nappy
    leak, leaky, drip
    assemble, put together
    sandwich, sub, toastie
    burger, hamburger
    cookie, biscuit
    jam, marmalade, preserve
    stock, broth
    chickpea, garbanzo
    cilantro, coriander
    bake, oven, roast
    pasta, spaghetti, penne, linguine, noodle
    dal, dahl, dhal, daal
    macaroni, mac"""

# An encoder takes these for near synonyms, and they are the very difference between two tasks.
RIVALS = """front rear side
    left right
    upper lower
    top bottom
    inner outer
    fry scramble boil poach bake roast grill steam
    chicken beef pork lamb turkey duck fish tuna salmon shrimp tofu egg"""
