//! The flags of commands that read a table.
