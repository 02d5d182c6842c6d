"""The examples of docs/guide/python.md."""

import pathlib
import re


def examples(with_triton):
    text = pathlib.Path("docs/guide/python.md").read_text()
    found = [code for code in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
             if ("triton" in code) == with_triton]
    assert found
    return found
