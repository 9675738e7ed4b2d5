"""aukimi BASIC: a dynamic cousin of AppGameKit's BASIC, with frames, tasks and handles."""

from tercet.languages.aukimi.language import Aukimi
from tercet.runtime.primitive import stand_for_numbers

stand_for_numbers(__name__, {True: 1.0, False: 0.0})
AUKIMI = Aukimi()
