"""A whole clip, streamed from one file to another. Errors and warnings leave its name to the caller."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

from hdrcli.errors import ImageError

try:
    import av
except ImportError as error:
    raise ImageError("video needs PyAV; install it with: pip install av") from error
from av.codec.context import Flags
from av.container import OutputContainer

from hdrcli.files.formats import Format
from hdrcli.files.write import WriteOptions
from hdrcli.pipeline import Settings
from hdrcli.video.containers import QUICKTIME_FAMILY
from hdrcli.video.encoding import choose_encoding, splits_colour
from hdrcli.video.frames import MATRIX_RGB, FrameEditor, display_matrix, orientation_of
from hdrcli.video.source import Source, open_source
from hdrcli.video.steady import steady_edits
from hdrcli.video.tracks import Tracks

os.environ.setdefault("SVT_LOG", "0")  # the AV1 encoder prints its settings, and has no option against that


def edit_clip(
    path: Path | bytes,
    target: Path,
    container: Format,
    settings: Settings,
    write: WriteOptions,
    *,
    smooth: int,
    max_pixels: int,
    on_frame: Callable[[int, int | None], None],
) -> list[str]:
    """Returns what could not be kept. `on_frame(done, expected)` may raise to stop the work."""
    # Only a decoded frame tells the rotation, which the output needs before any track is copied.
    with open_source(path, max_pixels) as source:
        first = next(source.frames())
    with open_source(path, max_pixels) as source, _open_output(target, container) as output:
        # Few players heed a rotation in MKV or WebM, so none is brought into them.
        straighten = (
            container not in QUICKTIME_FAMILY and not source.is_matroska and orientation_of(first) != 1
        )
        aspect = source.video.sample_aspect_ratio or Fraction(1)
        editor = FrameEditor(first, aspect, settings, straighten, deep=write.depth == 16)
        tracks = Tracks(source, output, container, write)
        for stream in source.container.streams:
            if stream is source.video:
                pictures = _Pictures(source, first, output, editor, settings, write)
                pictures.stream.set_display_matrix(None if straighten else _turn(first, editor.reshapes))
                tracks.label(pictures.stream, stream)
            else:
                tracks.add(stream)

        frames = source.frames(settings.threads, tracks.pass_on)
        edited = steady_edits(((frame, editor.sample(frame)) for frame in frames), settings, smooth)
        resized = False
        for done, (frame, edit) in enumerate(edited, 1):
            resized |= (frame.width, frame.height) != (first.width, first.height)
            pictures.encode(editor.apply(frame, edit, pictures.stream.codec_context), frame)
            on_frame(done, source.expected_frames)
        pictures.finish()
        tracks.finish()
    resizing = ["its size changes on the way; every frame was scaled to that of the first"] * resized
    return [*pictures.warnings, *tracks.warnings, *resizing]


@contextmanager
def _open_output(target: Path, container: Format) -> Iterator[OutputContainer]:
    output = av.open(str(target.absolute()), "w", container.name, metadata_errors="surrogateescape")
    try:
        yield output
        output.close()
    except BaseException as error:
        # With the file gone, closing cannot spend seconds on moving its index to the front.
        with suppress(OSError, av.FFmpegError):
            target.unlink(missing_ok=True)
            output.close()
        if isinstance(error, av.FFmpegError) and not isinstance(error, OSError | MemoryError):
            raise ImageError(
                f"FFmpeg cannot write it as {container.label} ({error.strerror}); try -o NAME.mkv"
            ) from error
        raise


def _turn(first: av.VideoFrame, reshaped: bool) -> tuple[int, ...] | None:
    matrix = display_matrix(first)
    # The matrix may also move the picture by its old size.
    return (*matrix[:6], 0, 0, matrix[8]) if matrix and reshaped else matrix


class _Pictures:
    """The new video track."""

    def __init__(
        self,
        source: Source,
        first: av.VideoFrame,
        output: OutputContainer,
        editor: FrameEditor,
        settings: Settings,
        write: WriteOptions,
    ) -> None:
        old, (width, height) = source.video, editor.result_size(first)
        if editor.reshapes and not settings.geometry.crop and splits_colour(first.format, width, height):
            # Nobody asked for this very size, and a pixel less plays everywhere.
            width, height = width - width % 2 or 1, height - height % 2 or 1
        encoding = choose_encoding(old, first.format, (width, height), output.supported_codecs, write)
        stream = output.add_stream(
            encoding.encoder,
            old.guessed_rate or old.average_rate,
            encoding.options,
            width=width,
            height=height,
            time_base=old.time_base,
        )
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.pix_fmt, encoder.sample_aspect_ratio = encoding.format.name, editor.aspect
        encoder.color_primaries, encoder.color_trc = first.color_primaries, first.color_trc
        encoder.colorspace = MATRIX_RGB if encoding.format.is_rgb else editor.colorspace
        encoder.color_range = first.color_range if encoding.format.is_rgb else editor.color_range
        encoder.thread_count, encoder.thread_type = settings.threads, "AUTO"
        if first.interlaced_frame and not editor.reshapes:
            encoder.flags |= Flags.interlaced_dct
            encoder.field_order = old.codec_context.field_order
        if encoding.encoder == "libx265" and output.format.name != "matroska":
            encoder.codec_tag = "hvc1"  # Apple's players refuse FFmpeg's default
        self.stream, self.warnings, self._output = stream, encoding.warnings, output
        self._durations: dict[int | None, int] = {}  # of the frames inside the encoder, which may drop them

    def encode(self, frame: av.VideoFrame, original: av.VideoFrame) -> None:
        frame.pts, frame.time_base = original.pts, self.stream.codec_context.time_base
        frame.pict_type = av.video.frame.PictureType.NONE  # or the encoder would repeat the input's choices
        self._durations[frame.pts] = original.duration
        self._mux(self.stream.encode(frame))

    def finish(self) -> None:
        self._mux(self.stream.encode(None))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts, 0)
            self._output.mux(packet)
