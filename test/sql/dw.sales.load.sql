create table dw.sales__errors (
  run_id bigint,
  action varchar,
  fault varchar,
  column_name varchar,
  value varchar,
  message varchar,
  source_row varchar
);

comment on table dw.sales__errors is '[mapwright: errors]';

select error('mapwright: joined rows repeat') as stop
where exists (
  with read_erp_orders as (
    select order_id as orders_order_id
    from erp.orders
  )
  select 1
  from read_erp_orders
  where orders_order_id is not null
  group by orders_order_id
  having count(*) > 1
);

create table dw.sales__stage as
with read_erp_lines as (
  select line_id, order_id, quantity, price
  from erp.lines
),
typed_erp_lines as (
  select *, not (quantity > 0) as quantity_failed
  from read_erp_lines
),
read_erp_orders as (
  select order_id as orders_order_id, placed as orders_placed
  from erp.orders
),
typed_erp_orders as (
  select
    *,
    case when orders_placed >= date '0001-01-01' and orders_placed < date '10000-01-01' then orders_placed end as orders_placed_2
  from read_erp_orders
),
prepare_orders as (
  select *, true as orders_found
  from typed_erp_orders
),
join_orders as (
  select *
  from typed_erp_lines
  left join prepare_orders on order_id = orders_order_id
),
output as (
  select *, cast(quantity as decimal(19,0)) * price as amount
  from join_orders
),
judge as (
  select
    *,
    case
      when line_id is null or (orders_found is null and order_id is not null)
        or (orders_found is not null
          and (orders_placed >= date '0001-01-01' and orders_placed < date '10000-01-01') is false)
        or quantity_failed
      then 2
    end as row_fate
  from output
)
select
  line_id,
  orders_placed_2 as placed,
  cast(amount as decimal(20,2)) as amount,
  row_fate as _mapwright_fate,
  case
    when row_fate is not null then array[
      case when line_id is null then '2' end,
      case
        when orders_found is null and order_id is not null then coalesce('2=' || cast(order_id as varchar), '2')
      end,
      case
        when orders_found is not null
          and (orders_placed >= date '0001-01-01' and orders_placed < date '10000-01-01') is false
        then coalesce('2=' || cast(orders_placed as varchar), '2')
      end,
      case when quantity_failed then coalesce('2=' || cast(quantity as varchar), '2') end
    ]
  end as _mapwright_faults,
  case
    when row_fate is not null then cast(json_object(
      'line_id', cast(line_id as varchar), 'order_id', cast(order_id as varchar),
      'quantity', cast(quantity as varchar), 'price', cast(cast(price as decimal(10,2)) as varchar)
    ) as varchar)
  end as _mapwright_source_row
from judge;

select
  reached_1 as read,
  reached_1 - quarantined_2 as accepted,
  quarantined_2 as quarantined,
  written_5 as inserted,
  0 as deleted,
  worst_3 is not null as faulty,
  exists (select 1 from dw.sales__stage where line_id is not null group by line_id having count(*) > 1) as disproved,
  case when worst_3 = 3 then 0 when reached_1 > 0 and quarantined_2 = reached_1 then 1 end as gate
from (
  select
    count(*) as reached_1,
    count(case when _mapwright_fate >= 2 then 1 end) as quarantined_2,
    max(_mapwright_fate) as worst_3,
    count(*) as arrived_4,
    count(case when (_mapwright_fate >= 2) is not true then 1 end) as written_5
  from dw.sales__stage
) as staged_counts;

alter table dw.sales__stage drop column _mapwright_fate;

alter table dw.sales__stage drop column _mapwright_faults;

alter table dw.sales__stage drop column _mapwright_source_row;

alter table dw.sales__stage rename to sales;

comment on table dw.sales is '[mapwright: table; shape cd1ed4ee]';

