"""What runs inside the hook's own interpreter, under another name. It needs Python 3.9, and nothing of hookreplay.

A fork pays for each page of memory that it touches, so whatever can be done once is done before the first fork.
"""
