"""The networks for documents. Each takes pixels from 0 to 255 and normalises them itself."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from appliance.document.mrz.strip import CLASSES
from appliance.document.outline import edges
from export.train.layers import LocalContrast, UNet, evenly_lit, unit


class Outline(nn.Module):
    """Gives the logit of "page" at half resolution, and the page's x axis at a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, (16, 16, 48, 64, 96), 6, is_crosswise=True)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body(evenly_lit(pixels))
        return functional.pixel_shuffle(maps[:, :4], 2), maps[:, 4:]


class Edges(nn.Module):
    """Gives logits of (side, column, place across the side), and the page's x axis."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, (16, 32, 48, 64, 96), 10, is_crosswise=True)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body(evenly_lit(pixels))
        page = slice(edges.MARGIN_PX // edges.COLUMN_PX, -edges.MARGIN_PX // edges.COLUMN_PX)
        level = [maps[:, at : at + 2, :, page].permute(0, 3, 2, 1) for at in (0, 2)]
        plumb = [maps[:, at : at + 2, page].permute(0, 2, 3, 1) for at in (4, 6)]
        sides = torch.stack([level[0], plumb[0], level[1], plumb[1]], dim=1).flatten(3)
        return sides, maps[:, 8:, page, page].mean((2, 3))


class Locator(nn.Module):
    """Gives the logit of "MRZ line axis" at half resolution, and log pitch at a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.level = LocalContrast((32, 32))
        self.body = UNet(1, (16, 16, 32, 64), 5)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body(self.level(pixels))
        return functional.pixel_shuffle(maps[:, :4], 2) - 3, maps[:, 4:] + 2


class Reader(nn.Module):
    """For every fourth column: class logits; then phase (cos, sin) and the vertical offset."""

    def __init__(self) -> None:
        super().__init__()
        self.level = LocalContrast((32, 16))
        self.glyphs = nn.Sequential(
            unit(4, 32, 4, 2),
            unit(32, 64, 4, 2),
            unit(64, 64),
            unit(64, 96, 3, (2, 1)),
            unit(96, 192, (4, 1), pad=0),
        )
        self.context = nn.ModuleList(
            unit(192, 192, (1, 3), pad=(0, reach), dilation=(1, reach)) for reach in (1, 4)
        )
        self.head = nn.Conv2d(192, CLASSES + 3, 1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        # Glare shows in how near white a pixel is, which local contrast takes out.
        whiteness = pixels.mean(1, keepdim=True) / 64 - 3
        features = self.glyphs(torch.cat([self.level(pixels), whiteness], dim=1))
        for context in self.context:
            features = features + context(features)
        columns = torch.squeeze(self.head(features), 2)
        return columns[:, :CLASSES], columns[:, CLASSES:]
