"""The debugger. `adapter` answers an editor, `control` stops scripts, and `travel` goes back."""
