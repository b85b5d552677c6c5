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
  select
    *,
    true as orders_found,
    count(*) over (partition by orders_order_id) as orders_matches,
    row_number() over (partition by orders_order_id) as orders_place
  from typed_erp_orders
),
join_orders as (
  select *
  from typed_erp_lines
  left join prepare_orders on order_id = orders_order_id and orders_place = 1
),
output as (
  select
    *,
    case
      when (orders_found is null and order_id is not null) or orders_matches > 1
        or (orders_found is not null
          and (orders_placed >= date '0001-01-01' and orders_placed < date '10000-01-01') is false)
      then null
      else orders_placed_2
    end as placed,
    cast(quantity as decimal(19,0)) * price as amount
  from join_orders
),
find_repeats as (
  select *, count(*) over (partition by line_id) > 1 and line_id is not null as repeated
  from output
),
judge as (
  select
    *,
    case
      when line_id is null or (orders_found is null and order_id is not null) or orders_matches > 1
        or (orders_found is not null
          and (orders_placed >= date '0001-01-01' and orders_placed < date '10000-01-01') is false)
        or quantity_failed or repeated
      then 2
    end as row_fate
  from find_repeats
)
select line_id, placed, cast(amount as decimal(20,2)) as amount
from judge
where (row_fate >= 2) is not true
