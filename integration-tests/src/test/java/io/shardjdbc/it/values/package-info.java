/** Values and their types on the way between nodes. */
package io.shardjdbc.it.values;
