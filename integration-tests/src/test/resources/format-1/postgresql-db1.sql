CREATE TABLE public."Remark" (
    id integer NOT NULL,
    body character varying(20)
);
CREATE TABLE public.country (
    code character(2) NOT NULL,
    name character varying(20)
);
CREATE TABLE public.customer_1 (
    id integer NOT NULL,
    email character varying(40),
    country character(2)
);
CREATE TABLE public.customer_3 (
    id integer NOT NULL,
    email character varying(40),
    country character(2)
);
CREATE TABLE public.product_1 (
    sku character varying(10) NOT NULL,
    price numeric(8,2)
);
CREATE TABLE public.purchase_1 (
    id integer NOT NULL,
    customer_id integer NOT NULL,
    sku character varying(10),
    note text
);
CREATE TABLE public.purchase_3 (
    id integer NOT NULL,
    customer_id integer NOT NULL,
    sku character varying(10),
    note text
);
CREATE TABLE public.shard_catalog (
    kind text NOT NULL,
    name text NOT NULL,
    content text NOT NULL,
    revision bigint NOT NULL
);
CREATE TABLE public.shard_decision (
    id character varying(64) NOT NULL,
    state character(1) NOT NULL,
    nodes text NOT NULL,
    xid character varying(300) NOT NULL,
    decided_at bigint NOT NULL
);
CREATE TABLE public.shard_template_visit (
    id integer NOT NULL,
    seen date NOT NULL
);
CREATE TABLE public.visit_202502 (
    id integer NOT NULL,
    seen date NOT NULL
);
CREATE TABLE public.visit_202504 (
    id integer NOT NULL,
    seen date NOT NULL
);
CREATE TABLE public.visit_202612 (
    id integer NOT NULL,
    seen date NOT NULL
);
INSERT INTO public."Remark" VALUES (1, 'first');
INSERT INTO public.country VALUES ('nz', 'New Zealand');
INSERT INTO public.country VALUES ('pt', 'Portugal');
INSERT INTO public.customer_1 VALUES (1, 'ann@example.com', 'nz');
INSERT INTO public.customer_3 VALUES (3, NULL, NULL);
INSERT INTO public.product_1 VALUES ('cup', 10.00);
INSERT INTO public.purchase_1 VALUES (1, 1, 'Tea', '~shard1:27339ef3:488bc262e8067a669705739718ae5bda0');
INSERT INTO public.shard_catalog VALUES ('node', '', 'format=1&cluster=ff81818033c04de7&name=db1&default=db0', 618537271737);
INSERT INTO public.visit_202502 VALUES (2, '2025-02-01');
INSERT INTO public.visit_202504 VALUES (3, '2025-04-15');
ALTER TABLE ONLY public."Remark"
    ADD CONSTRAINT "Remark_pkey" PRIMARY KEY (id);
ALTER TABLE ONLY public.country
    ADD CONSTRAINT country_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.customer_1
    ADD CONSTRAINT customer_1_email_key UNIQUE (email);
ALTER TABLE ONLY public.customer_1
    ADD CONSTRAINT customer_1_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.customer_3
    ADD CONSTRAINT customer_3_email_key UNIQUE (email);
ALTER TABLE ONLY public.customer_3
    ADD CONSTRAINT customer_3_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.product_1
    ADD CONSTRAINT product_1_pkey PRIMARY KEY (sku);
ALTER TABLE ONLY public.purchase_1
    ADD CONSTRAINT purchase_1_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.purchase_3
    ADD CONSTRAINT purchase_3_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_catalog
    ADD CONSTRAINT shard_catalog_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY public.shard_decision
    ADD CONSTRAINT shard_decision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_template_visit
    ADD CONSTRAINT shard_template_visit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.visit_202502
    ADD CONSTRAINT visit_202502_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.visit_202504
    ADD CONSTRAINT visit_202504_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.visit_202612
    ADD CONSTRAINT visit_202612_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.customer_1
    ADD CONSTRAINT customer_country_fkey FOREIGN KEY (country) REFERENCES public.country(code);
ALTER TABLE ONLY public.customer_3
    ADD CONSTRAINT customer_country_fkey FOREIGN KEY (country) REFERENCES public.country(code);
ALTER TABLE ONLY public.purchase_1
    ADD CONSTRAINT purchase_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customer_1(id);
ALTER TABLE ONLY public.purchase_3
    ADD CONSTRAINT purchase_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customer_3(id);
