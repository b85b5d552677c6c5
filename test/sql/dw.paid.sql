with read_erp_orders as (
  select order_id, status, placed
  from erp.orders
),
filter as (
  select *
  from read_erp_orders
  where status = 'paid'
)
select order_id, placed
from filter
