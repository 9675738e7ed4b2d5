"""The one intermediate representation: functions as basic blocks of located ops."""
