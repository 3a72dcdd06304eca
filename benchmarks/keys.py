"""Times `groundtrace harness keys` on generated files: python benchmarks/keys.py [COUNT [SHAPE...]]"""

import os
import random
import string
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

rng = random.Random(0)


def names(count):
    syllables = [
        consonant + vowel for consonant in "bdfghjklmnprstvwz" for vowel in ("a", "e", "i", "o", "u", "an", "el")
    ]
    return ["".join(rng.choices(syllables, k=rng.randint(2, 3))) for _ in range(count)]


FIRST, LAST = names(2000), names(20_000)
DOMAINS = ["example.com", "example.org", "mail.example.net"]
SHAPES = {
    "sequential": lambda number: f"ORD-{number:07}",
    "8-digits": lambda _: f"ORD-{rng.randrange(10**8):08}",
    "10-digits": lambda _: f"{rng.randrange(10**10):010}",
    "8-characters": lambda _: "".join(rng.choices(string.ascii_uppercase + string.digits, k=8)),
    "uuid": lambda _: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
    "email": lambda _: f"{rng.choice(FIRST)}.{rng.choice(LAST)}{rng.randrange(100)}@{rng.choice(DOMAINS)}",
}


def main(count="1000000", *shapes):
    for shape in shapes or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "keys.csv")
            path.write_text("id\n" + "".join(f"{SHAPES[shape](number)}\n" for number in range(int(count))))
            command = [sys.executable, "-m", "groundtrace", "harness", "keys", str(path)]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                headline = process.stdout.read().split("\n")[0]
                _, _, usage = os.wait4(process.pid, 0)
        seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        print(f"{shape:13} {seconds:5.1f} s CPU {megabytes:5.0f} MB  {headline}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
