/** Generated ids, and the functions that remember them. */
package io.shardjdbc.it.ids;
