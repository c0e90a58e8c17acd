"""Limits on input, all well above real music. Anything past one is refused quickly."""

MAX_FILE_BYTES = 128 * 2**20
MAX_LYRICS_BYTES = 2**20
MAX_UNZIPPED_BYTES = 256 * 2**20
MAX_NOTES = 500_000
MAX_VOICES = 1_000
MAX_BARS = 200_000
MAX_QUARTERS = 1_000_000
MAX_XML_ELEMENTS = 5_000_000
MAX_SECONDS_PER_FILE = 300
MAX_WORKER_BYTES = 4 * 2**30

MAX_QUERY_CHARACTERS = 20_000
MAX_QUERY_NESTING = 20
MAX_PATTERN_NOTES = 500

COPY_THRESHOLD = 0.85
# Below this, too few runs of notes are intact for copies to be proposed reliably.
LOWEST_COPY_THRESHOLD = 0.7
