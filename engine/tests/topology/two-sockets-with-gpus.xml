<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0xf" complete_nodeset="0xf" allowed_cpuset="0xf" allowed_nodeset="0xf">
    <object type="Package" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x3" complete_nodeset="0x3">
      <object type="Group" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
        <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
        <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-02]">
          <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[01-01]" pci_busid="0000:00:01.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0207 [0000:0000] [0000:0000] 00">
              <object type="OSDev" name="mlx5_0" osdev_type="3"/>
            </object>
            <object type="PCIDev" pci_busid="0000:01:01.0" pci_type="0302 [0000:0000] [0000:0000] 00">
              <object type="OSDev" name="cuda0" osdev_type="5"/>
            </object>
          </object>
          <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[02-02]" pci_busid="0000:00:02.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0302 [0000:0000] [0000:0000] 00">
              <object type="OSDev" name="cuda1" osdev_type="5"/>
            </object>
          </object>
        </object>
      </object>
      <object type="Group" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
        <object type="NUMANode" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
        <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[40-40]">
          <object type="PCIDev" pci_busid="0000:40:00.0" pci_type="0302 [0000:0000] [0000:0000] 00">
            <object type="OSDev" name="cuda2" osdev_type="5"/>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0xc" complete_nodeset="0xc">
      <object type="Group" cpuset="0x4" complete_cpuset="0x4" nodeset="0x4" complete_nodeset="0x4">
        <object type="NUMANode" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x4" complete_nodeset="0x4"/>
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x4" complete_nodeset="0x4"/>
        <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[80-81]">
          <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[81-81]" pci_busid="0000:80:01.0" pci_type="0604 [0000:0000] [0000:0000] 00">
            <object type="PCIDev" pci_busid="0000:81:00.0" pci_type="0207 [0000:0000] [0000:0000] 00">
              <object type="OSDev" name="mlx5_1" osdev_type="3"/>
            </object>
            <object type="PCIDev" pci_busid="0000:81:01.0" pci_type="0302 [0000:0000] [0000:0000] 00">
              <object type="OSDev" name="cuda3" osdev_type="5"/>
            </object>
          </object>
        </object>
      </object>
      <object type="Group" cpuset="0x8" complete_cpuset="0x8" nodeset="0x8" complete_nodeset="0x8">
        <object type="NUMANode" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x8" complete_nodeset="0x8"/>
        <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x8" complete_nodeset="0x8"/>
        <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[c0-c0]">
          <object type="PCIDev" pci_busid="0000:c0:00.0" pci_type="0200 [0000:0000] [0000:0000] 00">
            <object type="OSDev" name="eth0" osdev_type="2"/>
          </object>
        </object>
      </object>
    </object>
  </object>
</topology>
