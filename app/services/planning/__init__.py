"""Planning rounds and following them. The commands import from here, so this file must import no database."""
