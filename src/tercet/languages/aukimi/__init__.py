"""aukimi BASIC: a dynamic cousin of AppGameKit's BASIC, with frames, tasks and handles."""

from tercet.languages.aukimi.language import Aukimi

AUKIMI = Aukimi()
