CREATE TABLE public.country (
    code character(2) NOT NULL,
    name character varying(20)
);
CREATE TABLE public.customer_0 (
    id integer NOT NULL,
    email character varying(40),
    country character(2)
);
CREATE TABLE public.customer_2 (
    id integer NOT NULL,
    email character varying(40),
    country character(2)
);
CREATE TABLE public.product_0 (
    sku character varying(10) NOT NULL,
    price numeric(8,2)
);
CREATE TABLE public.product_2 (
    sku character varying(10) NOT NULL,
    price numeric(8,2)
);
CREATE TABLE public.purchase_0 (
    id integer NOT NULL,
    customer_id integer NOT NULL,
    sku character varying(10),
    note text
);
CREATE TABLE public.purchase_2 (
    id integer NOT NULL,
    customer_id integer NOT NULL,
    sku character varying(10),
    note text
);
CREATE SEQUENCE public.purchase_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.purchase_id_seq OWNED BY public.purchase_0.id;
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
CREATE TABLE public.shard_index_customer_cdc53c02 (
    email character varying(40) NOT NULL,
    id integer
);
CREATE TABLE public.shard_index_purchase_bc1c300e (
    id integer NOT NULL,
    customer_id integer
);
CREATE TABLE public.shard_index_visit_d80175db (
    id integer NOT NULL,
    seen date
);
CREATE TABLE public.shard_once (
    id character varying(65) NOT NULL,
    content text NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.shard_readers (
    process text NOT NULL,
    name text NOT NULL,
    expires bigint NOT NULL
);
CREATE TABLE public.shard_template_remark (
    id integer NOT NULL,
    body character varying(20)
);
CREATE TABLE public.shard_template_visit (
    id integer NOT NULL,
    seen date NOT NULL
);
CREATE TABLE public.visit_202501 (
    id integer NOT NULL,
    seen date NOT NULL
);
CREATE TABLE public.visit_202701 (
    id integer NOT NULL,
    seen date NOT NULL
);
ALTER TABLE ONLY public.purchase_0 ALTER COLUMN id SET DEFAULT nextval('public.purchase_id_seq'::regclass);
INSERT INTO public.country VALUES ('nz', 'New Zealand');
INSERT INTO public.country VALUES ('pt', 'Portugal');
INSERT INTO public.customer_0 VALUES (4, 'bob@example.com', 'nz');
INSERT INTO public.customer_2 VALUES (2, 'zoë@example.com', 'pt');
INSERT INTO public.product_0 VALUES ('Tea', 4.50);
INSERT INTO public.product_2 VALUES ('café', 5.25);
INSERT INTO public.product_2 VALUES ('pot', 22.00);
INSERT INTO public.purchase_2 VALUES (2, 2, 'café', '~shard1:27339ef3:4d7c83eaa475438c2bd5f356a6bd0ab3e');
INSERT INTO public.purchase_2 VALUES (3, 2, 'cup', NULL);
INSERT INTO public.shard_catalog VALUES ('node', '', 'format=1&cluster=ff81818033c04de7&name=db0&default=db0', 405283374331);
INSERT INTO public.shard_catalog VALUES ('member', 'db1', '', 1016827942723);
INSERT INTO public.shard_catalog VALUES ('table', 'country', 'placement=broadcast&node=db0&node=db1&face=country', 848591637435);
INSERT INTO public.shard_catalog VALUES ('index', 'shard_index_customer_cdc53c02', 'table=customer&key=customer_email_key', 1066776605068);
INSERT INTO public.shard_catalog VALUES ('table', 'customer', 'placement=sharded&key=id&rule=%7Btype%3A+mod%2C+count%3A+4%7D&names=%7Btable%7D_%7Bshard%7D&node=db0&node=db1&face=customer_0', 1051527879444);
INSERT INTO public.shard_catalog VALUES ('foreign_key', 'customer.customer_country_fkey', 'name=customer_country_fkey&child=customer&column=country&parent=country&parent-column=code&on-delete=NO+ACTION&on-update=NO+ACTION&real=true', 984368320411);
INSERT INTO public.shard_catalog VALUES ('table', 'product', 'placement=sharded&key=sku&rule=%7Btype%3A+murmur%2C+count%3A+3%2C+seed%3A+0%2C+virtual-buckets%3A+160%2C+exact%3A+false%7D&names=%7Btable%7D_%7Bshard%7D&node=db0&node=db1&face=product_0', 1040627145077);
INSERT INTO public.shard_catalog VALUES ('index', 'shard_index_purchase_bc1c300e', 'table=purchase&key=purchase_pkey', 894978435975);
INSERT INTO public.shard_catalog VALUES ('table', 'purchase', 'placement=sharded&key=customer_id&rule=%7Btype%3A+mod%2C+count%3A+4%7D&names=%7Btable%7D_%7Bshard%7D&node=db0&node=db1&face=purchase_0', 146141289308);
INSERT INTO public.shard_catalog VALUES ('foreign_key', 'purchase.purchase_customer_id_fkey', 'name=purchase_customer_id_fkey&child=purchase&column=customer_id&parent=customer&parent-column=id&on-delete=NO+ACTION&on-update=NO+ACTION&real=true', 3746658066);
INSERT INTO public.shard_catalog VALUES ('foreign_key', 'purchase.purchase_sku_fkey', 'name=purchase_sku_fkey&child=purchase&column=sku&parent=product&parent-column=sku&on-delete=NO+ACTION&on-update=NO+ACTION&real=false', 117504507616);
INSERT INTO public.shard_catalog VALUES ('index', 'shard_index_visit_d80175db', 'table=visit&key=visit_pkey', 17988085292);
INSERT INTO public.shard_catalog VALUES ('table', 'visit', 'placement=sharded&key=seen&rule=%7Btype%3A+month%2C+begin%3A+2025-01-01%2C+zone%3A+UTC%7D&names=%7Btable%7D_%7Bdate%3AyyyyMM%7D&node=db0&node=db1&face=shard_template_visit', 972707527757);
INSERT INTO public.shard_catalog VALUES ('table', 'Remark', 'placement=whole&node=db1&face=shard_template_remark', 531052347535);
INSERT INTO public.shard_catalog VALUES ('note', 'offload.purchase.note', 'value=out', 13089345487);
INSERT INTO public.shard_catalog VALUES ('change', '892bb594-424a-4de2-86e4-3a0184e60d3c', '', 734931572801);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000001', 'C', 'b68ab3f1', '', 1798705744);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000002', 'C', 'b68ab3f1', '', 1798705744);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000003', 'C', 'b68ab3f1', '', 1798705744);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000004', 'C', 'b68ab3f1', '', 1798705745);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000005', 'C', 'b68ab3f1', '', 1798705745);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000006', 'C', 'b68ab3f1', '', 1798705745);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000007', 'C', 'b68ab3f1', '', 1798705745);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000008', 'C', 'b68ab3f1', '', 1798705745);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac0000000000000009', 'C', 'b68ab3f1', '', 1798705745);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac000000000000000a', 'C', 'b68ab3f1', '', 1798705746);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac000000000000000b', 'C', 'b68ab3f1', '', 1798705746);
INSERT INTO public.shard_decision VALUES ('shard1.27339ef3.c18d8367.b3429d9148d8f01c8608ac000000000000000c', 'C', 'b68ab3f1', '', 1798705746);
INSERT INTO public.shard_index_customer_cdc53c02 VALUES ('ann@example.com', 1);
INSERT INTO public.shard_index_customer_cdc53c02 VALUES ('zoë@example.com', 2);
INSERT INTO public.shard_index_customer_cdc53c02 VALUES ('bob@example.com', 4);
INSERT INTO public.shard_index_purchase_bc1c300e VALUES (1, 1);
INSERT INTO public.shard_index_purchase_bc1c300e VALUES (2, 2);
INSERT INTO public.shard_index_purchase_bc1c300e VALUES (3, 2);
INSERT INTO public.shard_index_visit_d80175db VALUES (1, '2025-01-31');
INSERT INTO public.shard_index_visit_d80175db VALUES (2, '2025-02-01');
INSERT INTO public.shard_index_visit_d80175db VALUES (3, '2025-04-15');
INSERT INTO public.shard_once VALUES ('h4a595bafce613b072d0eac145749039c681a382cee53605f6cbe02efa7792b7d', '646230', 1799310546);
INSERT INTO public.shard_once VALUES ('u4a595bafce613b072d0eac145749039c681a382cee53605f6cbe02efa7792b7d', '08869f398db52a2112bc9bffef1fa9811daa5949254975cb58fd9a2cfe17d3a7 1;4;;', 1799310546);
INSERT INTO public.visit_202501 VALUES (1, '2025-01-31');
SELECT pg_catalog.setval('public.purchase_id_seq', 3, true);
ALTER TABLE ONLY public.shard_template_remark
    ADD CONSTRAINT "Remark_pkey" PRIMARY KEY (id);
ALTER TABLE ONLY public.country
    ADD CONSTRAINT country_pkey PRIMARY KEY (code);
ALTER TABLE ONLY public.customer_2
    ADD CONSTRAINT customer_2_email_key UNIQUE (email);
ALTER TABLE ONLY public.customer_2
    ADD CONSTRAINT customer_2_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.customer_0
    ADD CONSTRAINT customer_email_key UNIQUE (email);
ALTER TABLE ONLY public.customer_0
    ADD CONSTRAINT customer_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.product_2
    ADD CONSTRAINT product_2_pkey PRIMARY KEY (sku);
ALTER TABLE ONLY public.product_0
    ADD CONSTRAINT product_pkey PRIMARY KEY (sku);
ALTER TABLE ONLY public.purchase_2
    ADD CONSTRAINT purchase_2_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.purchase_0
    ADD CONSTRAINT purchase_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_catalog
    ADD CONSTRAINT shard_catalog_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY public.shard_decision
    ADD CONSTRAINT shard_decision_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_index_customer_cdc53c02
    ADD CONSTRAINT shard_index_customer_cdc53c02_key PRIMARY KEY (email);
ALTER TABLE ONLY public.shard_index_purchase_bc1c300e
    ADD CONSTRAINT shard_index_purchase_bc1c300e_key PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_index_visit_d80175db
    ADD CONSTRAINT shard_index_visit_d80175db_key PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_once
    ADD CONSTRAINT shard_once_expires_at_id_key UNIQUE (expires_at, id);
ALTER TABLE ONLY public.shard_once
    ADD CONSTRAINT shard_once_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_readers
    ADD CONSTRAINT shard_readers_pkey PRIMARY KEY (process, name);
ALTER TABLE ONLY public.visit_202501
    ADD CONSTRAINT visit_202501_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.visit_202701
    ADD CONSTRAINT visit_202701_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.shard_template_visit
    ADD CONSTRAINT visit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.customer_0
    ADD CONSTRAINT customer_country_fkey FOREIGN KEY (country) REFERENCES public.country(code);
ALTER TABLE ONLY public.customer_2
    ADD CONSTRAINT customer_country_fkey FOREIGN KEY (country) REFERENCES public.country(code);
ALTER TABLE ONLY public.purchase_0
    ADD CONSTRAINT purchase_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customer_0(id);
ALTER TABLE ONLY public.purchase_2
    ADD CONSTRAINT purchase_customer_id_fkey FOREIGN KEY (customer_id) REFERENCES public.customer_2(id);
