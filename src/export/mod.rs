//! From a program to the file that a user takes away: optimize, route, write.
