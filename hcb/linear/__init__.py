"""Linear rewards and costs: plain, hierarchical and scalable actions."""
