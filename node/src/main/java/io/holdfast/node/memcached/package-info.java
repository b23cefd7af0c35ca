/**
 * The memcached front end. Its text, meta and binary protocols are parsed into one small set of
 * operations on the strings of database 0.
 */
@NullMarked
package io.holdfast.node.memcached;

import org.jspecify.annotations.NullMarked;
