"""Where titles, overlays and narration fall in the episode."""

from studiobay.footprint import in_words
from studiobay.project import Project
from studiobay.sound import Narration
from studiobay.timeline import Asset
from studiobay.visuals import Overlay, Title


def left_out(project: Project) -> list[str]:
    """What was placed at a time that later cuts have put beyond the end."""
    assets = project.all(Asset)
    ends = {Title.key(id): title.at for id, title in project.all(Title).items()}
    ends |= {Overlay.key(id): overlay.at for id, overlay in project.all(Overlay).items()}
    ends |= {
        Narration.key(id): one.at + assets[one.asset].seconds for id, one in project.all(Narration).items() if one.asset
    }
    length = project.seconds
    return [f"{in_words(key)} runs past the end" for key, end in ends.items() if end > length]
