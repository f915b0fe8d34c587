"""Reading a video. Errors give the cause; the caller knows, and adds, the file's name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from io import BytesIO
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.reformatter import ColorTrc

from hdrcli.errors import ImageError
from hdrcli.video.truncation import is_truncated

_HIGH_DYNAMIC_RANGE: dict[int, str] = {ColorTrc.SMPTE2084: "PQ", ColorTrc.ARIB_STD_B67: "HLG"}
_STILL = Disposition.attached_pic | Disposition.timed_thumbnails


class Source:
    def __init__(self, container: InputContainer, max_pixels: int) -> None:
        self.container, self._max_pixels = container, max_pixels
        self._starts: dict[int, int] = {}
        videos = [stream for stream in container.streams.video if not stream.disposition & _STILL]
        if not videos:
            raise ImageError("it has no video track")
        self.video = max(videos, key=lambda stream: Disposition.default in stream.disposition)
        if self.video.codec_context is None:
            raise ImageError("its video is in a codec that FFmpeg cannot decode")
        self._check(self.video.codec_context)

    @property
    def is_matroska(self) -> bool:
        return "matroska" in self.container.format.name

    @property
    def expected_frames(self) -> int | None:
        """For a progress bar: only some files say, and edit lists may hide a few."""
        seconds = (self.container.duration or 0) / av.time_base
        return self.video.frames or round(seconds * (self.video.average_rate or 0)) or None

    def duration_within_track(self, stream: Stream, pts: int, duration: int) -> int:
        """Files show less of a track's last packet than it holds, which only the track's length tells."""
        start = self._starts.setdefault(stream.index, pts)
        if stream.duration:
            end = (stream.start_time or 0) + stream.duration
        else:  # Matroska has one length for all, which counts a codec's lead-in before 0
            end = min(start, 0) + round(
                Fraction(self.container.duration or 0, av.time_base) / (stream.time_base or 1)
            )
        return min(duration, end - pts) if pts < end else duration

    def frames(
        self, threads: int = 1, other_packet: Callable[[av.Packet], None] = lambda packet: None
    ) -> Iterator[av.VideoFrame]:
        """The frames in the order shown. Packets of other tracks go to `other_packet` as they pass."""
        self.video.codec_context.thread_count, self.video.codec_context.thread_type = threads, "AUTO"
        for item in self._read():
            if isinstance(item, av.VideoFrame):
                self._check(item)
                yield item
            else:
                other_packet(item)

    def _read(self) -> Iterator[av.VideoFrame | av.Packet]:
        seconds = None
        try:
            for packet in self.container.demux():
                frames = self.video.decode(packet) if packet.stream is self.video else []
                if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
                    raise _damage(seconds)
                if frames:
                    seconds = frames[-1].time or 0.0
                    yield from frames
                elif packet.stream is not self.video and packet.size:
                    yield packet
        except av.FFmpegError as error:
            raise _damage(seconds) from error
        if seconds is None:
            raise ImageError("its video track has no frames; it may be truncated")

    def _check(self, picture: av.VideoFrame | av.VideoCodecContext) -> None:
        if kind := _HIGH_DYNAMIC_RANGE.get(picture.color_trc):
            raise ImageError(f"it is HDR video ({kind}), which is not supported; convert it to SDR first")
        if (pixels := picture.width * picture.height) > self._max_pixels:
            raise ImageError(
                f"a frame has {pixels:,} pixels, more than the limit of {self._max_pixels:,}; "
                "raise --max-pixels"
            )


def _damage(seconds: float | None) -> ImageError:
    where = "from its start" if seconds is None else f"after {seconds:.1f} s"
    return ImageError(f"the video is damaged or truncated {where}; copy it again from its source")


@contextmanager
def open_source(source: Path | bytes, max_pixels: int) -> Iterator[Source]:
    try:
        with BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            if is_truncated(file):
                raise ImageError("the video is truncated; copy it again from its source")
        container = av.open(
            # FFmpeg would take the start of a relative name with a colon for a protocol.
            BytesIO(source) if isinstance(source, bytes) else str(source.absolute()),
            "r",
            container_options={"format_whitelist": "mov,matroska"},
            metadata_errors="surrogateescape",
        )
    except av.FFmpegError as error:
        raise ImageError("it is not an MP4, MOV, MKV or WebM video, or is damaged or truncated") from error
    except OSError as error:
        raise ImageError(f"cannot read it: {error.strerror or error}") from error
    with container:
        yield Source(container, max_pixels)
