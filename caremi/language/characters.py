"""Chinese characters, as parts of patterns."""

HAN_RANGE = "\u4e00-\u9fff"  # for use inside brackets
HAN = f"[{HAN_RANGE}]"
