with read_erp_orders as (
  select order_id, status, placed
  from erp.orders
),
typed_erp_orders as (
  select
    *,
    case when placed >= date '0001-01-01' and placed < date '10000-01-01' then placed end as placed_2
  from read_erp_orders
),
filter as (
  select *
  from typed_erp_orders
  where status = 'paid'
),
judge as (
  select
    *,
    case when (placed >= date '0001-01-01' and placed < date '10000-01-01') is false then 3 end as row_fate
  from filter
)
select order_id, placed_2 as placed
from judge
where case
  when row_fate = 3 then error('dw.paid has a faulty row. Run it with Mapwright to see which.')
  else (row_fate >= 2) is not true
end
