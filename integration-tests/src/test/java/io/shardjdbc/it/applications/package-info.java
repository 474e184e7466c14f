/** Third-party applications with their own schemas and default settings, each run sharded and on a plain database. */
package io.shardjdbc.it.applications;
