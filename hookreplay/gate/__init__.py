"""Driving a call, a suite, a conversation and a baseline. Only here are the options read."""
