"""The 101 tags of the 2012 feature file, and the tags of TagATune's players that each one merges."""

_NAMES = (
    "acoustic, acoustic guitar, ambient, arabic, banjo, baroque, bass, beat, bells, blues, bongos, calm, "
    "cello, celtic, chimes, clapping, clarinet, classical, classical guitar, country, dance, dark, disco, "
    "drum, drums, eastern, eerie, electric guitar, electronic, english, fast, female, fiddle, flute, folk, "
    "foreign, funky, guitar, hard, hard rock, harp, harpsichord, heavy, heavy metal, hip hop, horns, house, "
    "indian, industrial, instrumental, irish, jazz, jungle, keyboard, light, loud, lute, male, medieval, "
    "mellow, metal, middle eastern, new age, noise, oboe, opera, orchestra, organ, oriental, percussion, "
    "piano, plucking, pop, punk, quiet, reggae, repetitive, rock, sad, sax, silence, sitar, slow, soft, "
    "soft rock, solo, spacey, spanish, strange, strings, synth, techno, trance, tribal, trumpet, upbeat, "
    "violin, voice, weird, woodwind, world"
)
TAGS = _NAMES.split(", ")

_MERGED = {
    "beat": "beats",
    "classical": "classic, clasical",
    "electronic": "electronica, electro, electric",
    "fast": "fast beat, quick",
    "female": (
        "woman, women, girl, female vocal, female vocals, female voice, female singer, female singing, "
        "woman singing, female opera"
    ),
    "flute": "flutes",
    "funky": "funk",
    "guitar": "guitars",
    "harpsichord": "harpsicord",
    "horns": "horn",
    "indian": "india",
    "instrumental": "no vocal, no vocals, no voice, no singing, no singer",
    "jazz": "jazzy",
    "male": "man, men, male vocal, male vocals, male voice, male singer, man singing, male opera",
    "solo": "piano solo",
    "spacey": "space",
    "strings": "string",
    "synth": "synthesizer",
    "violin": "violins",
    "voice": (
        "voices, vocal, vocals, singing, singer, opera, operatic, soprano, chant, chanting, choral, chorus, "
        "monks, talking, duet"
    ),
}
_MERGED["voice"] += f", female, {_MERGED['female']}, male, {_MERGED['male']}"

UNIONS = {tag: [tag, *_MERGED[tag].split(", ")] if tag in _MERGED else [tag] for tag in TAGS}
