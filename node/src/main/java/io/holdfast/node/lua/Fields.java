package io.holdfast.node.lua;

/** The anchored names of the fields that make a table stand for a reply other than an array. */
record Fields(
    long ok,
    long err,
    long real,
    long map,
    long set,
    long bigNumber,
    long verbatim,
    long format,
    long string) {
  Fields(Interpreter lua) {
    this(
        lua.anchor("ok"),
        lua.anchor("err"),
        lua.anchor("double"),
        lua.anchor("map"),
        lua.anchor("set"),
        lua.anchor("big_number"),
        lua.anchor("verbatim_string"),
        lua.anchor("format"),
        lua.anchor("string"));
  }
}
