import math

import pytest
import torch
from torch.autograd import gradcheck

from hdrcli import ops

IDENTITY = torch.tensor([[1.0, 0, 0, 0, 1, 0, 0, 0]])
MIDDLE = torch.zeros(1, 2)


def doubles(*shape):
    return torch.rand(
        shape, dtype=torch.float64, generator=torch.Generator().manual_seed(sum(shape))
    ).requires_grad_()


def test_slice_has_true_gradients():
    assert gradcheck(ops.bilateral_slice, (doubles(2, 2, 3, 4, 2), doubles(2, 3, 4)))


@pytest.mark.parametrize("has_offset", [True, False])
def test_slice_apply_has_true_gradients(has_offset):
    inputs = doubles(1, 2, 2, 3, 2 * (3 + has_offset)), doubles(1, 3, 4), doubles(1, 3, 4, 3)
    assert gradcheck(ops.bilateral_slice_apply, (*inputs, has_offset))


def test_hsv_and_warp_have_true_gradients():
    assert gradcheck(ops.adjust_hsv_in_yiq, (doubles(2, 2, 3), doubles(1), doubles(1, 1), doubles()))
    transform = (IDENTITY + doubles(1, 8) / 20).detach().requires_grad_()
    assert gradcheck(ops.projective_transform, (doubles(1, 3, 4, 2), transform, "bilinear"))


def test_contrast_and_glimpse_pass_gradients_back():
    image = doubles(1, 4, 4, 1)
    ops.extract_glimpse(ops.adjust_contrast(image, 3), (2, 2), MIDDLE).sum().backward()
    expected = torch.full((4, 4), -0.5)
    expected[1:3, 1:3] += 3
    torch.testing.assert_close(image.grad[0, :, :, 0].float(), expected)


def test_a_positive_hue_turns_red_toward_magenta():
    _, green, blue = ops.adjust_hsv_in_yiq(torch.tensor([[[1.0, 0, 0]]]), math.radians(30), 1, 1).flatten()
    assert green < 0 < blue


@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
@pytest.mark.parametrize("dtype", ops.transform.DTYPES)
def test_the_identity_transform_is_exact(dtype, interpolation):
    images = (doubles(2, 5, 7, 3).detach() * (255 if dtype == torch.uint8 else 2**31 - 1)).to(dtype)
    assert torch.equal(ops.projective_transform(images, IDENTITY, interpolation), images)
    larger = ops.projective_transform(images, IDENTITY, interpolation, output_size=(6, 4))
    assert torch.equal(larger[:, :5], images[:, :, :4])
    assert not larger[:, 5].any()


@pytest.mark.parametrize("interpolation", ["nearest", "bilinear"])
def test_the_horizon_and_far_away_are_outside(interpolation):
    transforms = torch.tensor([[1.0, 0, 0, 0, 1, 0, -1, 0], [1, 0, 1e30, 0, 1, 0, 0, 0]])
    result = ops.projective_transform(torch.ones(2, 1, 2, 1), transforms, interpolation)
    assert result.flatten().tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
@pytest.mark.parametrize("noise", ["uniform", "gaussian"])
def test_noise_follows_each_image_and_repeats(noise, dtype):
    images = torch.tensor([[100, 120], [10, 50]], dtype=dtype).view(2, 1, 2, 1)
    first, second = (
        ops.extract_glimpse(
            images, (101, 100), torch.zeros(2, 2), noise=noise, generator=torch.Generator().manual_seed(1)
        )
        for _ in range(2)
    )
    assert torch.equal(first, second)
    assert torch.equal(first[:, 50:51, 49:51], images)
    values = first.float().flatten(1)
    deviations = torch.tensor([10.0, 20]) / (math.sqrt(3) if noise == "uniform" else 1)
    torch.testing.assert_close(values.mean(1), torch.tensor([110.0, 30]), atol=1, rtol=0)
    torch.testing.assert_close(values.std(1), deviations, atol=0, rtol=0.07)


@pytest.mark.parametrize(("batch", "height"), [(0, 4), (2, 0)])
def test_nothing_in_gives_nothing_out(batch, height):
    grid, images = torch.ones(batch, 2, 2, 2, 12), torch.ones(batch, height, 5, 3)
    assert ops.bilateral_slice(grid, images[..., 0]).shape == (batch, height, 5, 12)
    for result in (
        ops.bilateral_slice_apply(grid, images[..., 0], images),
        ops.adjust_hsv_in_yiq(images, 1, 1, 1),
        ops.adjust_contrast(images, 2),
        ops.projective_transform(images, IDENTITY, "bilinear"),
        ops.extract_glimpse(images, (height, 5), torch.zeros(batch, 2)),
    ):
        assert result.shape == images.shape


GRID, GUIDE, IMAGES = torch.ones(1, 2, 2, 2, 12), torch.ones(1, 4, 5), torch.ones(1, 4, 5, 3)


@pytest.mark.parametrize(
    ("op", "arguments", "message"),
    [
        (ops.bilateral_slice, (GRID[0], GUIDE), r"grid must be \[batch, .*not \[2, 2, 2, 12\]"),
        (ops.bilateral_slice, (GRID, torch.ones(2, 4, 5)), r"guide must be \[1, height, width\]"),
        (ops.bilateral_slice, (GRID[:, :0], GUIDE), "at least one cell"),
        (ops.bilateral_slice, (GRID, GUIDE.byte()), "guide must hold floats"),
        (ops.bilateral_slice_apply, (GRID, GUIDE, IMAGES[:, :3]), r"image must be \[1, 4, 5, channels\]"),
        (ops.bilateral_slice_apply, (GRID[..., :7], GUIDE, IMAGES), "multiple of 4 coefficients, not 7"),
        (ops.adjust_hsv_in_yiq, (IMAGES[..., :2], 0, 1, 1), r"height, width, 3\]"),
        (ops.adjust_hsv_in_yiq, (IMAGES, torch.ones(2), 1, 1), "delta_h must be one number"),
        (ops.adjust_contrast, (torch.ones(4, 5), 1), r"not \[4, 5\]"),
        (ops.adjust_contrast, (IMAGES, 1, 0.9, 0.1), "min_value must be at most max_value"),
        (ops.projective_transform, (IMAGES, IDENTITY[:, :6]), r"transforms must be \[1, 8\]"),
        (ops.projective_transform, (IMAGES, IDENTITY.repeat(3, 1)), r"not \[3, 8\]"),
        (ops.projective_transform, (IMAGES.half(), IDENTITY), "not torch.float16"),
        (ops.projective_transform, (IMAGES, IDENTITY, "cubic"), "nearest, bilinear, not 'cubic'"),
        (ops.projective_transform, (IMAGES, IDENTITY, "nearest", (2, -1)), "output_size"),
        (ops.extract_glimpse, (IMAGES, 3, MIDDLE), "size must be"),
        (ops.extract_glimpse, (IMAGES, (2, 2), torch.zeros(2)), r"offsets must be \[1, 2\]"),
        (ops.extract_glimpse, (IMAGES, (2, 2), MIDDLE / 0), "finite"),
        (ops.extract_glimpse, (IMAGES, (2, 2), MIDDLE, True, True, "pink"), "not 'pink'"),
    ],
)
def test_a_bad_argument_is_explained(op, arguments, message):
    with pytest.raises(ValueError, match=message):
        op(*arguments)
