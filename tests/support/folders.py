"""Folders that are hard to name."""

import os

ODD = "-a #1?b=c&%20%d 'q\" x:y,z;[0-9]*{e}\\ $HOME\n\tbrüche 語 "


def of_length(folder, length):
    while (left := length - len(os.fsencode(folder.resolve())) - 1) > 0:
        folder /= "x" * (left if left <= 255 else 200)
    return folder
