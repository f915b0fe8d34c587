"""Enhancing a 1080p clip beside transcoding it, and the memory that a short and a long clip take.

Usage: python benchmarks/video.py PHOTO

The clips pan across the photo, and the ffmpeg program makes them. Take a photo that needs help, since
frames that need none cost less.
"""

import subprocess
import sys
import sysconfig
import tempfile
from functools import partial
from pathlib import Path

from measure import Cost, cost_of, median_of, print_table
from PIL import Image

HDRCLI = Path(sysconfig.get_path("scripts"), "hdrcli")
FRAMES = 90
SHORT, LONG = 150, 1500

# The same libraries and encoder settings as hdrcli's, and nothing else.
TRANSCODE = """
import av, sys
with av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as output:
    old = source.streams.video[0]
    new = output.add_stream("libx264", old.average_rate, {"crf": "18"}, width=old.width, height=old.height)
    old.thread_type = new.thread_type = "AUTO"
    for frame in source.decode(old):
        frame.pict_type = 0
        output.mux(new.encode(frame))
    output.mux(new.encode(None))
"""


def make_clip(picture: Path, width: int, frames: int, noise: int = 0) -> Path:
    path = picture.with_name(f"{width}-{frames}-{noise}.mp4")
    window = f"crop={width}:{width * 9 // 16}:'mod(2*n,iw-ow)'"
    filters = f"scale={width * 5 // 4}:-2,format=yuv420p,loop=-1:1,{window},noise=alls={noise}:allf=t"
    options = f"-vf {filters},setpts=N/30/TB -r 30 -frames:v {frames} -preset superfast -crf 20"
    subprocess.run(["ffmpeg", "-v", "error", "-i", picture, *options.split(), path], check=True)
    return path


def enhance(clip: Path) -> Cost:
    return cost_of(HDRCLI, "enhance", "-qf", clip)


def compare(name: str, clip: Path) -> list[str]:
    transcode = partial(cost_of, sys.executable, "-c", TRANSCODE, clip, clip.with_name("plain.mp4"))
    plain, ours = median_of(
        {"plain": transcode, "ours": partial(enhance, clip)}, rounds=5, seconds=60
    ).values()
    ratios = ours.seconds / plain.seconds, ours.cpu_seconds / plain.cpu_seconds
    return [name, *(f"{value:.2f}" for value in (plain.seconds, ours.seconds, *ratios))]


def main(photo: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Image.open(photo).convert("RGB").resize((2400, 1600)).save(picture := Path(folder, "picture.ppm"))
        print_table(
            f"A pan of {FRAMES} frames in 1080p H.264, whole process",
            ["clip", "transcode, s", "`hdrcli enhance`, s", "ratio", "ratio of processor time"],
            (
                compare(name, make_clip(picture, 1920, FRAMES, noise))
                for name, noise in {"with a camera's noise": 3, "free of noise": 0}.items()
            ),
        )
        peaks = {frames: enhance(make_clip(picture, 320, frames)).peak_bytes for frames in (SHORT, LONG)}
        print_table(
            "`hdrcli enhance` at 320×180",
            ["frames", "peak MB"],
            ([f"{frames:,}", f"{peak / 1e6:.0f}"] for frames, peak in peaks.items()),
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
