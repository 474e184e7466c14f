/** The table options soft-delete, version and states. */
package io.shardjdbc.it.policy;
