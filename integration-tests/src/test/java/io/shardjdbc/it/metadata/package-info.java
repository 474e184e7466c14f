/** What tools see of the logical database, compared with a plain one. */
package io.shardjdbc.it.metadata;
