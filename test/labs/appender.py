#!/usr/bin/python3
"""Appends records to an RBD image through librbd, after those that it finds there, until a write fails.

Record N holds the line "WRITER N" and lies at offset N * 128. It takes no lock of its own accord, so Ceph alone would
let two of these write by turns. The journal, which all writers share, gets these lines, each with the monotonic time:

  open WRITER IMAGE FIRST OTHERS TIME   FIRST is its first record, and OTHERS counts the locks and watches that it found
  ack WRITER N TIME                     the OSD has stored record N, whose write began at TIME

SIGTERM is a crash, which leaves its lock behind, unless --tidy is given.
"""
import argparse
import itertools
import signal
import sys
import time

import rados
import rbd

RECORD = 128
PAUSE_S = 0.1

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("conf")
parser.add_argument("image", help="POOL/NAME")
parser.add_argument("node")
parser.add_argument("journal")
parser.add_argument("--tidy", action="store_true", help="close the image on SIGTERM")
args = parser.parse_args()

if args.tidy:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


def note(*words):
    with open(args.journal, "a") as journal:
        journal.write(" ".join(map(str, words)) + "\n")


def append(image, instance):
    writer = f"{args.node}/{instance}"
    opened_at = time.monotonic()
    others = [watch for watch in image.watchers_list() if watch["id"] != instance]
    others += dict(image.list_lockers()).get("lockers", [])
    first = image.read(0, image.size())[::RECORD].index(0)
    note("open", writer, args.image, first, len(others), opened_at)
    for n in itertools.count(first):
        began_at = time.monotonic()
        image.write(f"{writer} {n}\n".encode().ljust(RECORD, b"\0"), n * RECORD)
        note("ack", writer, n, began_at)
        time.sleep(PAUSE_S)


pool_name, name = args.image.split("/")
# With the cache on, librbd acknowledges writes that no OSD has seen.
with rados.Rados(conffile=args.conf, rados_id="systole", conf={"rbd_cache": "false"}) as cluster:
    with cluster.open_ioctx(pool_name) as pool, rbd.Image(pool, name) as image:
        append(image, cluster.get_instance_id())
