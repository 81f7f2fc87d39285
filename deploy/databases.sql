-- Run once, when the volume is new. The image has made `studiobay` already.
CREATE DATABASE temporal;
CREATE DATABASE temporal_visibility;
