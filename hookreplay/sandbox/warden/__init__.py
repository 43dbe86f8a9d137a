"""The warden is the one process that lives in a jail. It runs the hooks there, and watches what they try to change.

A jail takes far longer to make than a small hook takes to run, so one jail serves many runs. The warden runs in a bare
interpreter, so it can import no other package, and each module that it imports delays every jail. Its other end is
`sandbox/jail.py`.
"""
