"""What the producers in Python share."""

import sys


def produce(enqueue):
    for line in sys.stdin:
        try:
            enqueue(int(line))
            print("OK", flush=True)
        except Exception as error:
            print("ERROR", repr(error), flush=True)
